package structs

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
)

func bindStruct(s *site) (filler, error) {
	if mem.CanView[map[string]any](s.goType) {
		return values[map[string]any](s)
	}
	if s.goType.Kind() != reflect.Struct {
		return nil, nil
	}
	fill, err := newMatcher(s).bindFields(s.goType, s.goName, nil)
	if fill == nil && err == nil {
		err = s.unfit("it has no exported field to fill")
	}
	return fill, err
}

// A matcher pairs the fields of a Go struct with those of a column of structs.
type matcher struct {
	parent      *site
	finder      colpath.Finder
	byLooseName map[string][]int
}

func newMatcher(s *site) *matcher {
	m := &matcher{parent: s, finder: colpath.Finder{Fields: s.column.Fields}, byLooseName: map[string][]int{}}
	for i := range s.column.Fields {
		key := looseName(s.column.Fields[i].Name)
		m.byLooseName[key] = append(m.byLooseName[key], i)
	}
	return m
}

func looseName(name string) string { return colpath.Fold(strings.ReplaceAll(name, "_", "")) }

// bindFields binds the fields of the parent's struct or of one embedded in it, except
// those that outer fields shadow. It returns nil if that leaves none.
func (m *matcher) bindFields(t reflect.Type, goName string, hidden []string) (filler, error) {
	hiddenWithin := slices.Clone(hidden)
	for field := range t.Fields() {
		hiddenWithin = append(hiddenWithin, field.Name)
	}
	var fields []mem.Field
	var fillers []filler
	for i := range t.NumField() {
		field := t.Field(i)
		if field.Tag.Get("parquet") == "-" || slices.Contains(hidden, field.Name) {
			continue
		}
		fill, err := m.bindField(field, goName+"."+field.Name, hiddenWithin)
		if err != nil {
			return nil, err
		}
		if fill != nil {
			fields, fillers = append(fields, mem.FieldOf(t, i)), append(fillers, fill)
		}
	}
	if fillers == nil {
		return nil, nil
	}
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		for i, fill := range fillers {
			if f := fill(dst.Field(fields[i]), src, from); f != nil {
				return f
			}
		}
		return nil
	}, nil
}

// bindField returns a filler that takes the parent's column, or nil for a field that is not to be filled.
func (m *matcher) bindField(field reflect.StructField, goName string, hiddenWithin []string) (filler, error) {
	tag, err := parseTags(field.Tag)
	if err != nil {
		return nil, fmt.Errorf("field %s: %w", goName, err)
	}
	if embedded := embeddedStruct(field); embedded != nil && tag.name == "" {
		fill, err := m.bindFields(embedded, goName, hiddenWithin)
		if fill != nil && embedded != field.Type {
			fill = pointerFiller(field.Type, fill)
		}
		return fill, err
	}
	switch {
	case field.IsExported() || field.Anonymous && tag.name != "":
		return m.bindColumn(&site{goType: field.Type, goName: goName, tag: tag, used: m.parent.used}, field.Name)
	case tag.name != "":
		return nil, fmt.Errorf("field %s has a tag, but is not exported", goName)
	default:
		return nil, nil
	}
}

// embeddedStruct returns the struct whose fields an embedded field promotes,
// or nil if there is none or it stands for one value, as time.Time does.
func embeddedStruct(field reflect.StructField) reflect.Type {
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if !field.Anonymous || t.Kind() != reflect.Struct {
		return nil
	}
	isValue := isSQLNull(t) || unmarshalsText(t) || isScanner(t) && !hasExportedField(t) || t == decimalType || t == intervalType
	if isValue && field.IsExported() {
		return nil
	}
	return t
}

// bindColumn finds the column for a site that has only its Go type so far, and binds it.
func (m *matcher) bindColumn(s *site, fieldName string) (filler, error) {
	i, isMissing, err := m.find(s.tag.name, fieldName)
	if isMissing && s.tag.allowMissing {
		return fillZeros, nil
	}
	if isMissing {
		return nil, fmt.Errorf(`field %s: %w (the tag option "allowmissing" gives the zero value)`, s.goName, err)
	}
	if err != nil {
		return nil, fmt.Errorf("field %s: %w", s.goName, err)
	}
	found := &m.parent.column.Fields[i]
	s.column, s.path = &found.Type, append(slices.Clip(m.parent.path), found.Name)
	numUsed := len(*s.used)
	p, err := bindPart(s)
	if err != nil {
		return nil, err
	}
	if len(*s.used) == numUsed { // no nested struct has selected its own fields, so read the whole column
		*s.used = append(*s.used, s.path.String())
	}
	return func(dst mem.Cells, src *column.Data, from int) *fault { return p.fill(dst, src.Children[i], src, from) }, nil
}

// find looks a tag's name up like any other column name. Without a tag it
// uses the field's name, and also ignores underscores.
func (m *matcher) find(tagName, fieldName string) (i int, isMissing bool, err error) {
	name, columns := tagName, m.parent.column.Fields
	if name == "" {
		name = fieldName
	}
	loose := m.byLooseName[looseName(name)]
	hasCloser := slices.ContainsFunc(loose, func(i int) bool { return colpath.EqualFold(columns[i].Name, name) })
	switch {
	case !hasCloser && strings.Contains(name, "."):
		return 0, true, fmt.Errorf("no column is named %q: a tag is not a path, so reach a nested column by a nested struct", name)
	case hasCloser || tagName != "" || len(loose) == 0:
		i, err = m.finder.Find(append(slices.Clip(m.parent.path), name), len(m.parent.path))
		return i, !hasCloser, err
	case len(loose) > 1:
		return 0, false, fmt.Errorf("the name is ambiguous: it matches the columns %q and %q", columns[loose[0]].Name, columns[loose[1]].Name)
	default:
		return loose[0], false, nil
	}
}

func fillZeros(dst mem.Cells, _ *column.Data, _ int) *fault {
	for i := range dst.Len() {
		dst.Value(i).SetZero()
	}
	return nil
}
