package adapt

import (
	"reflect"
	"testing"

	"github.com/parqvec/parqvec/vector"
)

// This fails when vector.Type gains a field that appendField does not know.
func TestEveryPartOfAFieldChangesItsKey(t *testing.T) {
	var field vector.Field
	seen := map[string]bool{string(appendField(nil, &field)): true}
	var vary func(reflect.Value)
	vary = func(parent reflect.Value) {
		for part, v := range parent.Fields() {
			switch {
			case v.Kind() == reflect.Struct:
				vary(v)
				continue
			case v.Kind() == reflect.Slice:
				v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			case v.Kind() == reflect.String:
				v.SetString("a")
			case v.Kind() == reflect.Bool:
				v.SetBool(true)
			default:
				v.Set(reflect.ValueOf(1).Convert(v.Type()))
			}
			key := string(appendField(nil, &field))
			if seen[key] {
				t.Errorf("the key does not tell %s", part.Name)
			}
			seen[key] = true
			v.SetZero()
		}
	}
	vary(reflect.ValueOf(&field).Elem())
}
