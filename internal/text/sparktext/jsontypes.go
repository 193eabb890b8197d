package sparktext

import (
	"fmt"
	"reflect"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// maxDigits is the precision of Spark's widest decimal.
const maxDigits = 38

// jsonTypes holds Spark's types that have no parameter, by their names in the JSON of a schema.
var jsonTypes = map[string]vector.Type{
	"boolean": {Kind: vector.KindBool}, "byte": {Kind: vector.KindInt8}, "short": {Kind: vector.KindInt16},
	"integer": {Kind: vector.KindInt32}, "long": {Kind: vector.KindInt64}, "float": {Kind: vector.KindFloat32},
	"double": {Kind: vector.KindFloat64}, "string": {Kind: vector.KindString}, "binary": {Kind: vector.KindBinary},
	"date": {Kind: vector.KindDate}, "variant": {Kind: vector.KindVariant},
	"timestamp":     {Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true},
	"timestamp_ntz": {Kind: vector.KindTimestamp, Unit: time.Microsecond},
}

// ParseJSONType returns the type that a name in the JSON of a schema stands for. It does not check a decimal's digits.
func ParseJSONType(name string) (t vector.Type, ok bool) {
	if t, ok := jsonTypes[name]; ok {
		return t, true
	}
	t.Kind = vector.KindDecimal
	if _, err := fmt.Sscanf(name, "decimal(%d,%d)", &t.Precision, &t.Scale); err != nil {
		return vector.Type{}, false
	}
	return t, true
}

// JSONTypeName is the inverse of [ParseJSONType]. It returns "" for a type that is nested, or that Spark lacks.
func JSONTypeName(t *vector.Type) string {
	if t.Kind == vector.KindDecimal && t.Precision <= maxDigits {
		return t.String()
	}
	for name, known := range jsonTypes {
		if reflect.DeepEqual(known, *t) {
			return name
		}
	}
	return ""
}
