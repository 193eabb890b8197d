package evolve

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/vector"
)

// Nullable returns a copy of s in which every field, at every depth, is nullable, but for map keys.
func Nullable(s *vector.Schema) *vector.Schema {
	return &vector.Schema{Fields: nullableFields(s.Fields)}
}

func nullableFields(fields []vector.Field) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		t := &fields[i].Type
		fields[i].Nullable, t.Fields = true, nullableFields(t.Fields)
		if t.Kind == vector.KindMap && len(t.Fields) > 0 {
			t.Fields[0].Nullable = false
		}
	}
	return fields
}

// Merge returns a schema that files of both schemas can be read as. It is a
// itself if b adds nothing, and otherwise shares parts with both.
//
// New fields are appended, at every depth, and the first spelling of a name
// stays. Decimals of one scale take the larger precision, and timestamps the
// finer unit. A field is nullable if it is nullable or missing in either.
func Merge(a, b *vector.Schema) (*vector.Schema, error) {
	merged := draft{fields: a.Fields}
	if err := merged.addByName(b.Fields); err != nil {
		return nil, err
	}
	if !merged.changed {
		return a, nil
	}
	return &vector.Schema{Fields: merged.fields}, nil
}

// A draft is some sibling fields, which are copied before their first change.
type draft struct {
	fields  []vector.Field
	changed bool
}

func (d *draft) edit() []vector.Field {
	if !d.changed {
		d.fields, d.changed = slices.Clone(d.fields), true
	}
	return d.fields
}

func (d *draft) addByName(others []vector.Field) error {
	if slices.EqualFunc(d.fields, others, func(a, b vector.Field) bool { return a.Name == b.Name }) {
		return d.addByPosition(others)
	}
	partners, err := pair(d.fields, others)
	if err != nil {
		return err
	}
	isPaired := make([]bool, len(others))
	for i, j := range partners {
		if j != none {
			isPaired[j] = true
			if err := d.merge(i, &others[j]); err != nil {
				return within(d.fields[i].Name, err)
			}
		} else if !d.fields[i].Nullable {
			d.edit()[i].Nullable = true
		}
	}
	for j, field := range others {
		if !isPaired[j] {
			field.Nullable = true
			d.fields = append(d.edit(), field)
		}
	}
	return nil
}

func (d *draft) addByPosition(others []vector.Field) error {
	for i := range others {
		if err := d.merge(i, &others[i]); err != nil {
			return within(d.fields[i].Name, err)
		}
	}
	return nil
}

// pair returns, for each field of a, the position of its namesake in b, or none.
// Exact names pair off first, and those left over without regard to case.
func pair(a, b []vector.Field) ([]int, error) {
	partners, isExact := slices.Repeat([]int{none}, len(a)), make([]bool, len(b))
	inA := siblings{fields: a}
	for j := range b {
		for _, i := range inA.named(b[j].Name) {
			if !isExact[j] && partners[i] == none {
				partners[i], isExact[j] = j, true
			}
		}
	}
	for j := range b {
		if isExact[j] {
			continue
		}
		found := none
		for _, i := range inA.namedInAnyCase(b[j].Name) {
			switch taken := partners[i]; {
			case taken != none && isExact[taken]:
			case taken != none:
				return nil, within(a[i].Name, ambiguous(&b[taken], &b[j]))
			case found != none:
				return nil, within(b[j].Name, ambiguous(&a[found], &a[i]))
			default:
				found, partners[i] = i, j
			}
		}
	}
	return partners, nil
}

// merge makes field i hold other's values too.
func (d *draft) merge(i int, other *vector.Field) error {
	if other.Nullable && !d.fields[i].Nullable {
		d.edit()[i].Nullable = true
	}
	a, b := &d.fields[i].Type, &other.Type
	if !isNested(a) || a.Kind != b.Kind {
		common, ok := commonType(a, b)
		if !ok {
			return fmt.Errorf("it is %v in one and %v in the other", *a, *b)
		}
		if !sameType(a, &common) {
			d.edit()[i].Type = common
		}
		return nil
	}
	parts := draft{fields: a.Fields}
	var err error
	if a.Kind == vector.KindStruct {
		err = parts.addByName(b.Fields)
	} else {
		err = parts.addByPosition(b.Fields)
	}
	if parts.changed {
		d.edit()[i].Type.Fields = parts.fields
	}
	return err
}

// commonType merges two types that are not both lists, maps or structs.
func commonType(a, b *vector.Type) (vector.Type, bool) {
	if sameType(a, b) {
		return *a, true
	}
	t, other := PlainType(a), PlainType(b)
	t.Precision, t.Unit = max(t.Precision, other.Precision), min(t.Unit, other.Unit)
	return t, t.Kind == other.Kind && t.Scale == other.Scale && t.UTC == other.UTC
}
