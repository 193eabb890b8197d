package colpath

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/vector"
)

// A Finder looks names up among sibling fields.
type Finder struct {
	Fields []vector.Field

	numLookups int
	byFolded   map[string][]int
}

// Finders caches a Finder for each struct, so that its index of names is built only once.
type Finders map[*vector.Field]*Finder

// Among returns the finder for all the fields of a schema or a struct.
func (f Finders) Among(fields []vector.Field) *Finder {
	if len(fields) == 0 {
		return new(Finder)
	}
	if f[&fields[0]] == nil {
		f[&fields[0]] = &Finder{Fields: fields}
	}
	return f[&fields[0]]
}

// linearLookups is how many look-ups use a linear search before an index is built.
const linearLookups = 16

// Find returns the position of the field that path[depth] names. An exact name
// wins; otherwise its Unicode normal form is ignored, and then its case, if that leaves one match.
func (f *Finder) Find(path Path, depth int) (int, error) {
	name := path[depth]
	matches := Closest(name, f.Fields, f.ignoringCase(name))
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		return 0, f.notFound(path, depth)
	default:
		return 0, fmt.Errorf("column name %q is ambiguous: it matches %q and %q",
			path.plain(), f.Fields[matches[0]].Name, f.Fields[matches[1]].Name)
	}
}

// First returns the position of the first field with exactly that name, or -1.
func (f *Finder) First(name string) int {
	for _, i := range f.ignoringCase(name) {
		if f.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

func (f *Finder) ignoringCase(name string) (matches []int) {
	f.numLookups++
	if f.numLookups <= linearLookups {
		for i := range f.Fields {
			if EqualFold(f.Fields[i].Name, name) {
				matches = append(matches, i)
			}
		}
		return matches
	}
	if f.byFolded == nil {
		f.byFolded = make(map[string][]int, len(f.Fields))
		for i := range f.Fields {
			key := Fold(f.Fields[i].Name)
			f.byFolded[key] = append(f.byFolded[key], i)
		}
	}
	return f.byFolded[Fold(name)]
}

// ErrNotFound matches the error for a path that names no field.
var ErrNotFound = errors.New("does not exist")

func (f *Finder) notFound(path Path, depth int) error {
	dotted := path[depth:].plain()
	if len(f.ignoringCase(dotted)) > 0 {
		return fmt.Errorf("column %q %w: a name with a dot needs backquotes, as in %v",
			path.plain(), ErrNotFound, append(slices.Clone(path[:depth]), dotted))
	}
	hint := Suggestion(path[depth], f.Fields)
	if depth > 0 {
		return fmt.Errorf("column %q %w: %q has no field %q%s", path.plain(), ErrNotFound, path[:depth].plain(), path[depth], hint)
	}
	return fmt.Errorf("column %q %w%s", path.plain(), ErrNotFound, hint)
}

func (p Path) plain() string { return strings.Join(p, ".") }
