package structs

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// isBytes reports whether t is a slice or an array of bytes.
func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem() == reflect.TypeFor[byte]()
}

func unmarshalsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func bindBytes(s *site) (filler, error) {
	t, kind := s.goType, s.column.Kind
	isString := t.Kind() == reflect.String
	switch {
	case s.tag.json && !isString && !isBytes(t):
		return reflectFiller(s, func(dst reflect.Value, src *column.Data, slot int) error {
			return json.Unmarshal(src.Slot(slot), dst.Addr().Interface())
		}), nil
	case kind == vector.KindUUID && !isBytes(t):
		return fromText(s, uuidText), nil
	case isString && kind == vector.KindFixedBinary,
		// Old writers store text as binary, so it is parsed too. But a slice or array of bytes gets the raw bytes.
		unmarshalsText(t) && (kind == vector.KindString || kind == vector.KindBinary && !isBytes(t)):
		return fromText(s, func(src *column.Data, slot int) string { return string(src.Slot(slot)) }), nil
	case isString:
		return new(stringCopier).fill, nil
	case !isBytes(t):
		return nil, nil
	case t.Kind() == reflect.Slice:
		return typedFiller(s, func(src *column.Data, slot int) ([]byte, error) { return append([]byte{}, src.Slot(slot)...), nil }), nil
	case s.column.Width() != 0 && s.column.Width() != t.Len():
		return nil, nil
	default:
		return reflectFiller(s, setByteArray), nil
	}
}

func setByteArray(dst reflect.Value, src *column.Data, slot int) error {
	value := src.Slot(slot)
	if len(value) != dst.Len() {
		return fmt.Errorf("its length is %d", len(value))
	}
	copy(dst.Bytes(), value)
	return nil
}

func uuidText(src *column.Data, slot int) string {
	quoted := jsonform.AppendUUID(nil, src.Slot(slot))
	return string(quoted[1 : len(quoted)-1])
}

// fromText fills strings and types that parse themselves, or returns nil for any other.
func fromText(s *site, text func(src *column.Data, slot int) string) filler {
	switch {
	case unmarshalsText(s.goType):
		return reflectFiller(s, func(dst reflect.Value, src *column.Data, slot int) error {
			return dst.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text(src, slot)))
		})
	case mem.CanView[string](s.goType):
		return typedFiller(s, func(src *column.Data, slot int) (string, error) { return text(src, slot), nil })
	default:
		return nil
	}
}
