package adapt

import (
	"fmt"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A matcher matches wanted fields with a file's fields, and collects the column paths to scan.
type matcher struct {
	byFieldID     bool
	storedNames   map[int32][]string
	exactNames    []string
	areNamesExact bool // the stored ones
	defaultOf     func(*vector.Field) (any, error)
	paths         []string
}

// find matches n among the fields of the file, or of its struct at the path parent.
func (m *matcher) find(n *node, among *siblings, parent colpath.Path) error {
	i, err := m.match(n.field, among)
	if err != nil {
		return err
	}
	if i == none {
		return m.supplyMissing(n, len(parent) > 0)
	}
	return m.read(n, among.fields, i, append(slices.Clip(parent), among.fields[i].Name))
}

func (m *matcher) supplyMissing(n *node, isNested bool) (err error) {
	var value any
	if m.defaultOf != nil {
		if value, err = m.defaultOf(n.field); err != nil {
			return err
		}
	}
	err = n.supply(value, false)
	if isNested && value != nil {
		n.origin = fromDefault
	}
	return err
}

func (m *matcher) match(wanted *vector.Field, among *siblings) (int, error) {
	if m.byFieldID || m.storedNames == nil || !wanted.HasID {
		return among.match(wanted, m.byFieldID, m.exactNames)
	}
	for _, name := range m.storedNames[wanted.ID] {
		exactNames := m.exactNames
		if m.areNamesExact {
			exactNames = []string{name}
		}
		if i, err := among.match(&vector.Field{Name: name}, false, exactNames); i != none || err != nil {
			return i, err
		}
	}
	return none, nil
}

// read makes fields[i], whose path is given, the origin of n.
func (m *matcher) read(n *node, fields []vector.Field, i int, path colpath.Path) error {
	n.origin, n.stored, n.position, n.path = fromFile, &fields[i], i, path
	from, to := &n.stored.Type, &n.field.Type
	if isNull(from) {
		return n.supply(nil, false)
	}
	if !isNested(from) || from.Kind != to.Kind {
		var ok bool
		if n.conversion, ok = conversionOf(from, to); !ok {
			return fmt.Errorf("the file's %v cannot be read as %v; give a schema with the file's type, or without this column", *from, *to)
		}
		m.paths = append(m.paths, path.String())
		return nil
	}
	numPaths, parts := len(m.paths), siblings{fields: from.Fields}
	n.children = make([]node, len(to.Fields))
	for j := range n.children {
		child := &n.children[j]
		child.field = &to.Fields[j]
		var err error
		if to.Kind == vector.KindStruct {
			err = m.find(child, &parts, path)
		} else {
			err = m.read(child, from.Fields, j, path)
		}
		if err != nil {
			return within(child.field.Name, err)
		}
		if to.Kind == vector.KindMap && j == 0 {
			m.paths = m.paths[:numPaths] // keys have no path: they come whole with any part of the values
		}
	}
	if len(m.paths) == numPaths {
		// No leaf is wanted, but one must be scanned for the nulls and list lengths of this field.
		leaf, _ := cheapestLeaf(from)
		m.paths = append(m.paths, slices.Concat(path, leaf).String())
	}
	return nil
}

// Guesses at the bytes of a string, and the elements of a list.
const (
	bytesPerString  = 64
	elementsPerList = 16
)

// cheapestLeaf returns the path, from t down, that is likely the quickest to scan.
func cheapestLeaf(t *vector.Type) (path colpath.Path, cost float64) {
	switch {
	case isBytes(t):
		return nil, bytesPerString
	case !isNested(t):
		return nil, float64(1 + t.Width())
	case t.Kind != vector.KindStruct:
		path, cost = cheapestLeaf(&t.Fields[len(t.Fields)-1].Type)
		return path, cost * elementsPerList
	}
	cost = math.Inf(1)
	parts := siblings{fields: t.Fields}
	for i := range t.Fields {
		f := &t.Fields[i]
		if below, c := cheapestLeaf(&f.Type); c < cost && len(parts.named(f.Name)) == 1 {
			path, cost = append(colpath.Path{f.Name}, below...), c
		}
	}
	return path, cost
}
