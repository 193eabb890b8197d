package spark

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// inSparkTypes returns the schema that Spark gives a file. It refuses the types that Spark does.
func inSparkTypes(schema *vector.Schema) (*vector.Schema, error) {
	converted := adapt.Nullable(&vector.Schema{Fields: sparkFields(schema.Fields)})
	return converted, checkFields(converted.Fields)
}

func checkFields(fields []vector.Field) error {
	for i := range fields {
		t := &fields[i].Type
		err := checkFields(t.Fields)
		if len(t.Fields) == 0 && sparktext.JSONTypeName(t) == "" {
			err = errs.Unsupported("Spark has no type for %v: give a schema that leaves it out, or reads it as another", t)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w", fields[i].Name, err)
		}
	}
	return nil
}

// substitutes maps the kinds that Spark lacks to the types that it reads them as. Spark ignores ARROW:schema, so it sees a
// duration as an int64.
var substitutes = map[vector.Kind]vector.Type{
	vector.KindUint8: {Kind: vector.KindInt16}, vector.KindUint16: {Kind: vector.KindInt32},
	vector.KindUint32: {Kind: vector.KindInt64}, vector.KindUint64: {Kind: vector.KindDecimal, Precision: 20},
	vector.KindFixedBinary: {Kind: vector.KindBinary}, vector.KindDuration: {Kind: vector.KindInt64},
}

// sparkFields returns a copy in Spark's types, where it has one, and without annotations.
func sparkFields(fields []vector.Field) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		t := &fields[i].Type
		plain, ok := substitutes[t.Kind]
		if !ok {
			plain = vector.Type{Kind: t.Kind, UTC: t.UTC, Unit: t.Unit, Precision: t.Precision, Scale: t.Scale, Fields: sparkFields(t.Fields)}
		}
		if t.Kind == vector.KindTimestamp && t.Unit == time.Millisecond {
			plain.Unit = time.Microsecond
		}
		*t = plain
	}
	return fields
}

// A sparkSchema has the JSON form of Spark's StructType. It holds only Spark's types.
type sparkSchema struct{ *vector.Schema }

type object = map[string]any

func (s sparkSchema) MarshalJSON() ([]byte, error) {
	return json.Marshal(typeJSON(&vector.Type{Kind: vector.KindStruct, Fields: s.Fields}))
}

func typeJSON(t *vector.Type) any {
	//exhaustive:ignore only nested kinds are objects
	switch t.Kind {
	case vector.KindList:
		return object{"type": "array", "elementType": typeJSON(&t.Fields[0].Type), "containsNull": true}
	case vector.KindMap:
		return object{"type": "map", "keyType": typeJSON(&t.Fields[0].Type), "valueType": typeJSON(&t.Fields[1].Type), "valueContainsNull": true}
	case vector.KindStruct:
		fields := make([]object, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = object{"name": f.Name, "type": typeJSON(&f.Type), "nullable": true, "metadata": object{}}
		}
		return object{"type": "struct", "fields": fields}
	default:
		return sparktext.JSONTypeName(t)
	}
}

func (s *sparkSchema) UnmarshalJSON(data []byte) error {
	var root sparkType
	if err := json.Unmarshal(data, &root); err != nil {
		return err
	}
	s.Schema = adapt.Nullable(&vector.Schema{Fields: root.Fields})
	_, err := vector.NewBuilder(s.Schema)
	return err
}

type sparkType vector.Type

func (t *sparkType) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) == nil {
		return t.setAtom(name)
	}
	var nested struct {
		Type                            string
		ElementType, KeyType, ValueType sparkType
		Fields                          []struct {
			Name     string
			Type     sparkType
			Metadata map[string]json.RawMessage
		}
	}
	if err := json.Unmarshal(data, &nested); err != nil {
		return err
	}
	add := func(name string, part sparkType) {
		t.Fields = append(t.Fields, vector.Field{Name: name, Type: vector.Type(part)})
	}
	switch nested.Type {
	case "array":
		t.Kind = vector.KindList
		add("element", nested.ElementType)
	case "map":
		t.Kind = vector.KindMap
		add("key", nested.KeyType)
		add("value", nested.ValueType)
	case "struct":
		t.Kind = vector.KindStruct
		for _, field := range nested.Fields {
			if field.Metadata["__COLLATIONS"] != nil {
				return errors.New("a string with a collation is unsupported")
			}
			add(field.Name, field.Type)
		}
	default:
		return t.setAtom(nested.Type)
	}
	return nil
}

func (t *sparkType) setAtom(name string) error {
	atom, ok := sparktext.ParseJSONType(name)
	if !ok {
		return fmt.Errorf("the type %s is unsupported", name)
	}
	*t = sparkType(atom)
	return nil
}
