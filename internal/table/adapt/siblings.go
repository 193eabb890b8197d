package adapt

import (
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// none is the position of a field that is missing.
const none = -1

// siblings finds positions among the fields of a schema or a struct. Each index is built when first needed.
type siblings struct {
	fields           []vector.Field
	byName, byFolded map[string][]int
	byID             map[int32][]int
}

func (s *siblings) named(name string) []int {
	return lookUp(&s.byName, s.fields, name, func(f *vector.Field) (string, bool) { return f.Name, true })
}

func (s *siblings) namedInAnyCase(name string) []int {
	return lookUp(&s.byFolded, s.fields, colpath.Fold(name), func(f *vector.Field) (string, bool) { return colpath.Fold(f.Name), true })
}

func (s *siblings) withID(id int32) []int {
	return lookUp(&s.byID, s.fields, id, func(f *vector.Field) (int32, bool) { return f.ID, f.HasID })
}

func lookUp[K comparable](index *map[K][]int, fields []vector.Field, key K, keyOf func(*vector.Field) (K, bool)) []int {
	if *index == nil {
		*index = make(map[K][]int, len(fields))
		for i := range fields {
			if k, ok := keyOf(&fields[i]); ok {
				(*index)[k] = append((*index)[k], i)
			}
		}
	}
	return (*index)[key]
}

// match returns the position of the field to read as wanted, or none.
func (s *siblings) match(wanted *vector.Field, byFieldID bool, exactNames []string) (int, error) {
	var matches []int
	if byFieldID && wanted.HasID {
		matches = s.withID(wanted.ID)
	} else {
		matches = s.named(wanted.Name)
		if len(matches) == 0 && !slices.Contains(exactNames, wanted.Name) {
			matches = colpath.Closest(wanted.Name, s.fields, s.namedInAnyCase(wanted.Name))
		}
	}
	switch len(matches) {
	case 0:
		return none, nil
	case 1:
		return matches[0], nil
	default:
		return none, ambiguous(&s.fields[matches[0]], &s.fields[matches[1]])
	}
}

// ExactNames returns the names, at any depth, that differ from a sibling's only in case.
func ExactNames(fields []vector.Field) (names []string) {
	all := siblings{fields: fields}
	for i := range fields {
		if f := &fields[i]; len(all.namedInAnyCase(f.Name)) > 1 {
			names = append(names, f.Name)
		}
		names = append(names, ExactNames(fields[i].Type.Fields)...)
	}
	return names
}

func hasAnyID(fields []vector.Field) bool {
	return slices.ContainsFunc(fields, func(f vector.Field) bool { return f.HasID || hasAnyID(f.Type.Fields) })
}
