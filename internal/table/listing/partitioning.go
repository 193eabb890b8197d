package listing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A Partitioning is the partition columns of a dataset. It never changes, so goroutines may share it.
type Partitioning struct {
	// Schema has the columns, outermost first. All are nullable, and there may be none.
	Schema vector.Schema

	forms []*form        // of each column; nil if its type was given
	byKey map[string]int // folded
}

// ErrUnforeseen matches the error for a key or a value that the sample gave no hint of.
var ErrUnforeseen = errors.New("which the inferred schema does not allow")

// ErrRepeatedKey matches the error for a path that contradicts itself.
var ErrRepeatedKey = errors.New("twice, with different values")

// NewPartitioning returns the partitioning with these columns, whose names are the keys.
func NewPartitioning(columns []vector.Field) (*Partitioning, error) {
	p := &Partitioning{byKey: map[string]int{}}
	for _, field := range columns {
		if parsers[field.Type.Kind] == nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, unsupportedType(&field.Type))
		}
		field.Nullable = true
		p.byKey[colpath.Fold(field.Name)] = len(p.forms)
		p.Schema.Fields, p.forms = append(p.Schema.Fields, field), append(p.forms, nil)
	}
	return p, nil
}

// Partitioning returns a column for each key of the sample. One that known has too takes its
// name and type from there. Any other gets a type only if none of its values changes by that.
func (s *Sample) Partitioning(known *vector.Schema) (*Partitioning, error) {
	var columns []vector.Field
	var forms []*form
	byKey, seen := map[string]int{}, map[[2]string]bool{}
	slices.SortFunc(s.dirs, func(a, b *directory) int { return strings.Compare(a.path, b.path) })
	for _, d := range s.dirs {
		for _, pair := range d.pairs {
			name := [2]string{pair.Key, pair.Escaped}
			if seen[name] {
				continue
			}
			seen[name] = true
			key := colpath.Fold(pair.Key)
			if _, ok := byKey[key]; !ok {
				byKey[key] = len(columns)
				columns, forms = append(columns, vector.Field{Name: pair.Key}), append(forms, new(form))
			}
			f := forms[byKey[key]]
			*f = f.join(formOf(pair))
		}
	}
	for i := range columns {
		columns[i].Type = forms[i].vectorType()
		switch at := FieldNamed(known.Fields, columns[i].Name); {
		case at < 0:
		case known.Fields[at].Type.Content == vector.ContentNull:
			columns[i].Name = known.Fields[at].Name
		default:
			columns[i], forms[i] = known.Fields[at], nil
		}
	}
	p, err := NewPartitioning(columns)
	if err == nil {
		p.forms = forms
	}
	return p, err
}

// FieldNamed returns the position of the field that a key stands for: the one with exactly
// that name, or else the first that differs only in case or normal form, or else -1.
func FieldNamed(fields []vector.Field, key string) int {
	if i := slices.IndexFunc(fields, func(f vector.Field) bool { return f.Name == key }); i >= 0 {
		return i
	}
	folded := colpath.Fold(key)
	return slices.IndexFunc(fields, func(f vector.Field) bool { return colpath.Fold(f.Name) == folded })
}

// Values are the partition values of a path.
type Values struct {
	// Texts has the unescaped text of each column, or nil for a null or a missing key.
	Texts []*string
	// Missing has the positions of the columns whose keys the path lacks.
	Missing []int

	typed []any
}

// ValuesOf puts a path's pairs in the order of the columns, and checks that they fit.
func (p *Partitioning) ValuesOf(pairs []Pair) (Values, error) {
	n := len(p.forms)
	if n == 0 && len(pairs) == 0 {
		return Values{}, nil
	}
	v, isSet := Values{Texts: make([]*string, n), typed: make([]any, n)}, make([]bool, n)
	for _, pair := range pairs {
		i, ok := p.byKey[colpath.Fold(pair.Key)]
		if !ok {
			return v, fmt.Errorf("its path has the key %q, %w", pair.Key, ErrUnforeseen)
		}
		field := &p.Schema.Fields[i]
		if f := p.forms[i]; f != nil && !f.holds(pair) {
			return v, fmt.Errorf("the %v column %q has the partition value %q, %w", field.Type, field.Name, *pair.Value, ErrUnforeseen)
		}
		if isSet[i] && !sameText(v.Texts[i], pair.Value) {
			return v, fmt.Errorf("its path has the key %q %w", pair.Key, ErrRepeatedKey)
		}
		var err error
		if v.typed[i], err = ParseValue(pair.Value, &field.Type); err != nil {
			return v, fmt.Errorf("column %q: %w", field.Name, err)
		}
		v.Texts[i], isSet[i] = pair.Value, true
	}
	for i := range isSet {
		if !isSet[i] {
			v.Missing = append(v.Missing, i)
		}
	}
	return v, nil
}

func sameText(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }
