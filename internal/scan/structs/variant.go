package structs

import (
	"encoding/json"
	"reflect"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

func holdsJSON(kind vector.Kind) bool {
	return kind == vector.KindString || kind == vector.KindBinary || kind == vector.KindVariant
}

// bindVariant converts through JSON only on request, since that loses the types which JSON lacks.
func bindVariant(s *site) (filler, error) {
	switch {
	case s.goType == reflect.TypeFor[variant.Value]():
		return values[variant.Value](s)
	case s.tag.json || s.goType == reflect.TypeFor[json.RawMessage]():
		var text []byte
		return reflectFiller(s, func(dst reflect.Value, src *column.Data, slot int) error {
			text = src.Variant(slot).AppendJSON(nil, text[:0])
			return json.Unmarshal(text, dst.Addr().Interface())
		}), nil
	default:
		return nil, s.unfit(`use variant.Value or json.RawMessage, or the tag option "json"`)
	}
}
