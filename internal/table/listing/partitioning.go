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

	inferred []*inferredType // of each column; nil if its type was given
	byKey    map[string]int  // by case-folded key
}

// ErrNotInSample marks the error for a partition key or value that does not fit the schema inferred from the sample.
var ErrNotInSample = errors.New("which the inferred schema does not allow")

// ErrRepeatedKey marks the error for a path that has one key twice, with different values.
var ErrRepeatedKey = errors.New("twice, with different values")

// NewPartitioning returns the partitioning with these columns, whose names are the keys.
func NewPartitioning(columns []vector.Field) (*Partitioning, error) {
	p := &Partitioning{byKey: map[string]int{}}
	for _, field := range columns {
		if parsers[field.Type.Kind] == nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, unsupportedType(&field.Type))
		}
		field.Nullable = true
		p.byKey[colpath.Fold(field.Name)] = len(p.inferred)
		p.Schema.Fields, p.inferred = append(p.Schema.Fields, field), append(p.inferred, nil)
	}
	return p, nil
}

// Partitioning returns a column for each partition key in the sample. A column that is also in known takes its name and
// type from there. Any other gets an inferred type if that changes none of its values, and is otherwise a string.
func (s *Sample) Partitioning(known *vector.Schema) (*Partitioning, error) {
	var columns []vector.Field
	var inferred []*inferredType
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
				columns, inferred = append(columns, vector.Field{Name: pair.Key}), append(inferred, new(inferredType))
			}
			f := inferred[byKey[key]]
			*f = f.join(inferType(pair))
		}
	}
	for i := range columns {
		columns[i].Type = inferred[i].vectorType()
		switch at := FieldNamed(known.Fields, columns[i].Name); {
		case at < 0:
		case known.Fields[at].Type.Content == vector.ContentNull:
			columns[i].Name = known.Fields[at].Name
		default:
			columns[i], inferred[i] = known.Fields[at], nil
		}
	}
	p, err := NewPartitioning(columns)
	if err == nil {
		p.inferred = inferred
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

// Typed returns the value of a column, in the form of [vector.Vector.Value].
func (v *Values) Typed(column int) any { return v.typed[column] }

// ValuesOf puts a path's pairs in the order of the columns, and checks that they fit.
func (p *Partitioning) ValuesOf(pairs []Pair) (Values, error) {
	n := len(p.inferred)
	if n == 0 && len(pairs) == 0 {
		return Values{}, nil
	}
	v, isSet := Values{Texts: make([]*string, n), typed: make([]any, n)}, make([]bool, n)
	for _, pair := range pairs {
		i, ok := p.byKey[colpath.Fold(pair.Key)]
		if !ok {
			return v, fmt.Errorf("its path has the key %q, %w", pair.Key, ErrNotInSample)
		}
		field := &p.Schema.Fields[i]
		if f := p.inferred[i]; f != nil && !f.holds(pair) {
			return v, fmt.Errorf("the %v column %q has the partition value %q, %w", field.Type, field.Name, *pair.Value, ErrNotInSample)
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
