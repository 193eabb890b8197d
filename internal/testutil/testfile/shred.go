package testfile

import (
	"fmt"

	"github.com/parqvec/parqvec/vector"
)

// A shredder takes rows apart into the levels and values of their leaves.
type shredder struct {
	leaves  []leaf
	columns []segment
}

// A position is where a value stands in its row.
type position struct {
	leaf     int    // the first leaf below it
	rep, def uint16 // the levels that it gets if it is null
	depth    uint16 // the lists and maps around it
}

func shred(fields []vector.Field, rows [][]any, leaves []leaf) []segment {
	s := shredder{leaves, make([]segment, len(leaves))}
	for i := range leaves {
		s.columns[i].values = newValues(leaves[i].width)
	}
	for _, row := range rows {
		s.addFields(fields, row, position{})
	}
	return s.columns
}

func (s *shredder) addFields(fields []vector.Field, values []any, at position) {
	if len(values) != len(fields) {
		panic(fmt.Sprintf("testfile: %d values for %d fields", len(values), len(fields)))
	}
	for i := range fields {
		s.add(&fields[i], values[i], at)
		at.leaf += numLeaves(&fields[i].Type)
	}
}

func (s *shredder) add(field *vector.Field, value any, at position) {
	t := &field.Type
	switch {
	case value == nil && !field.Nullable:
		panic(fmt.Sprintf("testfile: null in required field %q", field.Name))
	case value == nil:
		s.addLevels(t, at)
		return
	case field.Nullable:
		at.def++
	}
	switch t.Kind {
	case vector.KindStruct:
		byName := value.(map[string]any)
		values := make([]any, len(t.Fields))
		for i := range values {
			values[i] = byName[t.Fields[i].Name]
		}
		s.addFields(t.Fields, values, at)
	case vector.KindList:
		list := value.([]any)
		s.addRepeated(t, len(list), func(i int) []any { return list[i : i+1] }, at)
	case vector.KindMap:
		entries := value.([]vector.MapEntry)
		s.addRepeated(t, len(entries), func(i int) []any { return []any{entries[i].Key, entries[i].Value} }, at)
	default:
		s.addLevels(t, at)
		s.columns[at.leaf].values.append(s.leaves[at.leaf].encode(value))
	}
}

func (s *shredder) addRepeated(t *vector.Type, n int, entry func(int) []any, at position) {
	if n == 0 {
		s.addLevels(t, at)
	}
	at.def++
	at.depth++
	for i := range n {
		s.addFields(t.Fields, entry(i), at)
		at.rep = at.depth
	}
}

// addLevels gives every leaf of t one pair of levels.
func (s *shredder) addLevels(t *vector.Type, at position) {
	for i := range numLeaves(t) {
		c := &s.columns[at.leaf+i]
		c.rep, c.def = append(c.rep, at.rep), append(c.def, at.def)
	}
}

func numLeaves(t *vector.Type) (n int) {
	if !isNested(t.Kind) {
		return 1
	}
	for i := range t.Fields {
		n += numLeaves(&t.Fields[i].Type)
	}
	return n
}
