package adapt

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A Union builds a schema that every file added to it can be read as, with nothing lost.
// New fields are appended, at every depth, and the first spelling of a name stays.
// Adding a file costs as much as that file's schema, however wide the union has grown.
type Union struct {
	// ByFieldID joins fields that have the same id, whatever their names.
	ByFieldID bool

	columns group
	source  string // of the schema being added
	change  error  // describes the first change that the last Add made; nil if it made none
}

// A group is the union of some sibling fields.
type group struct {
	members  []*member
	byFolded map[string][]*member
	byID     map[int32]*member
}

type member struct {
	field  vector.Field // without the Fields of its type
	parts  group
	source string // the file that last changed its type
	// allIntegers says that each file has an integer here, even if their union is a decimal.
	allIntegers bool
}

// Add merges in the schema of a file. path is used in errors.
func (u *Union) Add(path string, schema *vector.Schema) error {
	u.source, u.change = path, nil
	return u.addByName(&u.columns, schema.Fields, nil)
}

// Schema returns the union so far. Every field is nullable, but for map keys.
func (u *Union) Schema() *vector.Schema { return Nullable(&vector.Schema{Fields: u.columns.fields()}) }

func (g *group) fields() (fields []vector.Field) {
	for _, m := range g.members {
		field := m.field
		field.Type.Fields = m.parts.fields()
		fields = append(fields, field)
	}
	return fields
}

// CheckFit fails if reading a file as the table would drop a field or lose precision.
func CheckFit(table, file *vector.Schema, byFieldID bool) error {
	if n := len(file.Fields); n <= len(table.Fields) && sameFields(table.Fields[:n], file.Fields) { // partition columns may follow
		return nil
	}
	u := Union{ByFieldID: byFieldID}
	if err := u.Add("the table", table); err != nil {
		return err
	}
	if err := u.Add("the file", file); err != nil {
		return err
	}
	return u.change
}

func (u *Union) noteChange(path colpath.Path, format string, args ...any) {
	if u.change == nil {
		u.change = &fieldError{slices.Clone(path), fmt.Errorf(format, args...)}
	}
}

func (u *Union) addByName(g *group, fields []vector.Field, path colpath.Path) error {
	partners, err := u.pair(g, fields)
	if err != nil {
		return err
	}
	for i := range fields {
		field := &fields[i]
		if partners[i] == nil {
			partners[i] = g.append(field)
			u.noteChange(append(path, field.Name), "the table has no such field")
		}
		if err := u.merge(partners[i], &field.Type, append(path, field.Name)); err != nil {
			return within(partners[i].field.Name, err)
		}
	}
	return nil
}

// append adds a member of the null type, which its first merge replaces.
func (g *group) append(field *vector.Field) *member {
	m := &member{field: *field}
	m.field.Type = vector.Type{Content: vector.ContentNull}
	if g.members == nil {
		g.byFolded, g.byID = map[string][]*member{}, map[int32]*member{}
	}
	folded := colpath.Fold(field.Name)
	g.members, g.byFolded[folded] = append(g.members, m), append(g.byFolded[folded], m)
	if field.HasID {
		g.byID[field.ID] = m
	}
	return m
}

// pair returns the member that each field merges into, or nil. Ids and exact names are matched first, and the remaining
// names case-insensitively.
func (u *Union) pair(g *group, fields []vector.Field) ([]*member, error) {
	isSame := func(m *member, f vector.Field) bool { return m.field.Name == f.Name }
	if !u.ByFieldID && slices.EqualFunc(g.members, fields, isSame) {
		return g.members, nil
	}
	partners, exact := make([]*member, len(fields)), make(map[*member]bool, len(fields))
	for i, field := range fields {
		candidates := g.byFolded[colpath.Fold(field.Name)]
		if m := g.byID[field.ID]; u.ByFieldID && field.HasID {
			partners[i] = m
		} else if j := slices.IndexFunc(candidates, func(m *member) bool { return isSame(m, field) && !exact[m] }); j >= 0 {
			partners[i] = candidates[j]
		}
		exact[partners[i]] = true
	}
	takenBy := map[*member]*vector.Field{}
	for i := range fields {
		field := &fields[i]
		if partners[i] != nil || u.ByFieldID && field.HasID {
			continue
		}
		for _, m := range g.byFolded[colpath.Fold(field.Name)] {
			switch {
			case exact[m]:
			case takenBy[m] != nil:
				return nil, within(m.field.Name, ambiguous(takenBy[m], field))
			case partners[i] != nil:
				return nil, within(field.Name, ambiguous(&partners[i].field, &m.field))
			default:
				partners[i], takenBy[m] = m, field
			}
		}
	}
	return partners, nil
}

// merge widens the type of m to hold the values of t too.
func (u *Union) merge(m *member, t *vector.Type, path colpath.Path) error {
	old, other := m.field.Type, *t
	other.Fields = nil
	if sameType(&old, &other) && !isNested(t) || isNull(t) && old.Kind != 0 {
		return nil
	}
	joined, ok := other, true
	if !isNull(&old) {
		joined, ok = commonType(old, other, m.allIntegers)
	}
	if !ok {
		old.Fields = m.parts.fields()
		return fmt.Errorf("it is %v in %s, but %v in %s", old, m.source, *t, u.source)
	}
	m.allIntegers = isInteger(t) && (m.allIntegers || isNull(&old))
	if !sameType(&old, &joined) {
		m.field.Type, m.source = joined, u.source
		if !sameValues(&old, &joined) {
			u.noteChange(path, "the file has %v, which the table's type cannot hold", *t)
		}
	}
	if t.Kind == vector.KindStruct {
		return u.addByName(&m.parts, t.Fields, path)
	}
	for i := range t.Fields { // the children of lists and maps are matched by position
		if i == len(m.parts.members) {
			m.parts.append(&t.Fields[i])
		}
		part := m.parts.members[i]
		if err := u.merge(part, &t.Fields[i].Type, append(path, part.field.Name)); err != nil {
			return within(part.field.Name, err)
		}
	}
	return nil
}
