package structs

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// A shape is a Go type for a column, with a plain way to make its values, one at a time.
type shape struct {
	typ  reflect.Type
	make func(value any) reflect.Value // of a value that is not null
}

func (s shape) valueOf(value any) reflect.Value {
	if value == nil {
		return reflect.Zero(s.typ)
	}
	return s.make(value)
}

func randomShape(rng *rand.Rand, f *vector.Field) shape {
	s := plainShape(rng, &f.Type)
	if kind := s.typ.Kind(); rng.IntN(4) > 0 && (!f.Nullable || kind == reflect.Slice || kind == reflect.Map) {
		return s
	}
	return shape{reflect.PointerTo(s.typ), func(value any) reflect.Value {
		pointer := reflect.New(s.typ)
		pointer.Elem().Set(s.make(value))
		return pointer
	}}
}

func plainShape(rng *rand.Rand, t *vector.Type) shape {
	switch {
	case t.Kind == vector.KindStruct:
		return structShape(rng, t.Fields)
	case t.Kind == vector.KindList:
		element := randomShape(rng, &t.Fields[0])
		typ := reflect.SliceOf(element.typ)
		return shape{typ, func(value any) reflect.Value {
			list := reflect.MakeSlice(typ, 0, 0)
			for _, v := range value.([]any) {
				list = reflect.Append(list, element.valueOf(v))
			}
			return list
		}}
	case t.Kind == vector.KindMap && t.Fields[0].Type.Kind == vector.KindString:
		values := randomShape(rng, &t.Fields[1])
		typ := reflect.MapOf(reflect.TypeFor[string](), values.typ)
		return shape{typ, func(value any) reflect.Value {
			m := reflect.MakeMap(typ)
			for _, entry := range value.([]vector.MapEntry) {
				m.SetMapIndex(reflect.ValueOf(entry.Key), values.valueOf(entry.Value))
			}
			return m
		}}
	case t.Kind == vector.KindMap:
		return shape{reflect.TypeFor[any](), reflect.ValueOf}
	default:
		sample := &vector.Schema{Fields: []vector.Field{{Name: "x", Type: *t}}}
		return shape{reflect.TypeOf(testfile.RandomRows(rng, sample, 1)[0][0]), reflect.ValueOf}
	}
}

func structShape(rng *rand.Rand, columns []vector.Field) shape {
	order := rng.Perm(len(columns))[:1+rng.IntN(len(columns))]
	fields, shapes := make([]reflect.StructField, len(order)), make([]shape, len(order))
	for i, c := range order {
		fields[i].Name = strings.ToUpper(columns[c].Name)
		if shapes[i] = randomShape(rng, &columns[c]); rng.IntN(3) == 0 {
			shapes[i], fields[i].Tag = plainShape(rng, &columns[c].Type), `parquet:",optional,list"`
		}
		fields[i].Type = shapes[i].typ
	}
	typ := reflect.StructOf(fields)
	return shape{typ, func(value any) reflect.Value {
		s := reflect.New(typ).Elem()
		for i, c := range order {
			s.Field(i).Set(shapes[i].valueOf(value.(map[string]any)[columns[c].Name]))
		}
		return s
	}}
}

// describe prints what a value holds, through pointers and with NaN equal to itself.
func describe(v reflect.Value) string {
	var parts []string
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		return "nil"
	case kind == reflect.Pointer:
		return "&" + describe(v.Elem())
	case kind == reflect.Slice && !isBytes(v.Type()):
		for _, element := range v.Seq2() {
			parts = append(parts, describe(element))
		}
	case kind == reflect.Map:
		byKey := map[string]string{}
		for key, value := range v.Seq2() {
			byKey[key.String()] = describe(value)
		}
		return fmt.Sprint(byKey)
	case kind == reflect.Struct && v.Type().Name() == "":
		for _, field := range v.Fields() {
			parts = append(parts, describe(field))
		}
	default:
		return fmt.Sprintf("%#v", v)
	}
	return fmt.Sprint(parts)
}

func TestRandomTypesHoldTheirRows(t *testing.T) {
	for seed := range testfile.Seeds(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		schema := testfile.RandomSchema(rng)
		rows, row := testfile.RandomRows(rng, schema, 1+rng.IntN(100)), structShape(rng, schema.Fields)
		builder, err := vector.NewBuilder(schema)
		for i := 0; err == nil && i < len(rows); i++ {
			err = builder.Append(rows[i]...)
		}
		if err != nil {
			t.Fatal(err)
		}
		m, err := newMapping(row.typ, schema)
		if err == nil {
			err = m.load(builder.Batch())
		}
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}

		// The rows are copied out of a buffer that is used again, and looked at only afterwards.
		buffer, kept := mem.NewCells(row.typ, 1+rng.IntN(40)), mem.NewCells(row.typ, len(rows))
		for from := 0; from < len(rows); from += buffer.Len() {
			n := min(buffer.Len(), len(rows)-from)
			if f := m.fill(buffer.Range(0, n), from); f != nil {
				t.Fatalf("seed %d: %v", seed, f.err)
			}
			for i := range n {
				kept.Value(from + i).Set(buffer.Value(i))
			}
		}
		for i, values := range rows {
			named := map[string]any{}
			for c, value := range values {
				named[schema.Fields[c].Name] = value
			}
			if got, want := describe(kept.Value(i)), describe(row.make(named)); got != want {
				t.Fatalf("seed %d, row %d of %v:\n got %s\nwant %s", seed, i, row.typ, got, want)
			}
		}
	}
}
