package colpath

import (
	"slices"

	"github.com/parqvec/parqvec/vector"
)

// A Selection picks a field, or some parts of it.
type Selection struct {
	Index int          // among its siblings
	Parts []*Selection // in the order asked for; nil for the whole field

	whole  bool
	finder Finder
	picked map[int]*Selection
}

// Select resolves the paths in a schema. Paths into one column merge at the
// place of the first. They pass through lists and map values, and keep a map's keys.
func Select(schema *vector.Schema, texts []string) ([]*Selection, error) {
	root := Selection{finder: Finder{Fields: schema.Fields}}
	for _, text := range texts {
		path, err := Parse(text)
		if err != nil {
			return nil, err
		}
		if err := root.add(path); err != nil {
			return nil, err
		}
	}
	return root.Parts, nil
}

func (s *Selection) add(path Path) error {
	for depth := range path {
		i, err := s.finder.Find(path, depth)
		if err != nil {
			return err
		}
		t := &s.finder.Fields[i].Type
		s = s.part(i)
		for depth+1 < len(path) && (t.Kind == vector.KindList || t.Kind == vector.KindMap) {
			if t.Kind == vector.KindMap {
				s.part(0).whole = true
			}
			last := len(t.Fields) - 1
			t, s = &t.Fields[last].Type, s.part(last)
		}
	}
	s.whole, s.Parts = true, nil
	return nil
}

func (s *Selection) part(i int) *Selection {
	if part, ok := s.picked[i]; ok {
		return part
	}
	part := &Selection{Index: i, finder: Finder{Fields: s.finder.Fields[i].Type.Fields}}
	if s.picked == nil {
		s.picked = map[int]*Selection{}
	}
	s.picked[i] = part
	if !s.whole {
		s.Parts = append(s.Parts, part)
	}
	return part
}

// Leaves returns the paths that select just these fields from a schema that may have more. It is never nil.
func Leaves(fields []vector.Field) []string { return appendLeaves([]string{}, nil, fields) }

func appendLeaves(dst []string, parent Path, fields []vector.Field) []string {
	for i := range fields {
		path, t := append(slices.Clip(parent), fields[i].Name), &fields[i].Type
		for t.Kind == vector.KindList || t.Kind == vector.KindMap {
			t = &t.Fields[len(t.Fields)-1].Type
		}
		if len(t.Fields) == 0 {
			dst = append(dst, path.String())
		}
		dst = appendLeaves(dst, path, t.Fields)
	}
	return dst
}
