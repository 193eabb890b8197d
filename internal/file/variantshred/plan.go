// Package variantshred reassembles shredded variants from the columns that store them.
//
// A writer may move a variant's parts into typed columns. Each level is then a
// pair of columns, of which a slot uses either, or both for an object:
//
//	group event (VARIANT)              {"id": 7, "tag": "x"}
//	  binary metadata                  the names id and tag
//	  binary value                     {"tag": "x"}
//	  group typed_value
//	    group id
//	      binary value                 null
//	      int64 typed_value            7
package variantshred

import (
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// A pair is the columns of one level. Either may be absent, and is then all null.
type pair struct {
	leaf         int // the column to name in errors
	value, typed *column.Data

	shredded variantenc.Type // of typed; True stands for both booleans
	scale    byte
	element  *pair
	fields   []field // in the order of their names
}

type field struct {
	name string
	key  int // of the name, in Assembler.ids
	*pair
}

func (f field) compare(name string) int { return strings.Compare(f.name, name) }

// plan finds a group's pair. Only the variant's own group, at depth 0, has metadata.
func (a *Assembler) plan(group *schema.Node, data *column.Data, depth int) (*pair, error) {
	p := &pair{leaf: a.ErrorColumn}
	if group.Field.Type.Kind != vector.KindStruct {
		return nil, errs.Corrupt("the part %q of a shredded variant is %v, not a group", group.Field.Name, group.Field.Type)
	}
	for i := range group.Children {
		child, childData := &group.Children[i], data.Children[i]
		var err error
		switch name, isBinary := child.Field.Name, child.Field.Type.Kind == vector.KindBinary; {
		case name == "metadata" && isBinary && depth == 0 && a.metadata == nil:
			a.metadata, a.metadataLeaf = childData, child.Column
		case name == "value" && isBinary && p.value == nil:
			p.value, p.leaf = childData, child.Column
		case name == "typed_value" && p.typed == nil:
			err = a.planTyped(p, child, childData, depth)
		case !strings.HasPrefix(name, "_"): // drafts of the specification left such names to writers
			err = errs.Corrupt("a variant cannot have the column %v", child.Field)
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (a *Assembler) planTyped(p *pair, node *schema.Node, data *column.Data, depth int) (err error) {
	t := &node.Field.Type
	p.typed, p.scale = data, byte(t.Scale)
	p.shredded = shreddedType(t)
	switch p.shredded {
	case variantenc.Null:
		a.ErrorColumn = max(a.ErrorColumn, node.Column)
		return errs.Unsupported("a variant is shredded as %v, which is unsupported", t)
	case variantenc.Array:
		p.element, err = a.plan(&node.Children[0], data.Children[0], depth+1)
	case variantenc.Object:
		err = a.planFields(p, node, data, depth)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return variantenc.CheckDepth(depth)
}

func (a *Assembler) planFields(p *pair, node *schema.Node, data *column.Data, depth int) error {
	for i := range node.Children {
		part, err := a.plan(&node.Children[i], data.Children[i], depth+1)
		if err != nil {
			return err
		}
		name := node.Children[i].Field.Name
		if _, known := a.keys[name]; !known {
			a.keys[name] = len(a.keys)
		}
		p.fields = append(p.fields, field{name, a.keys[name], part})
	}
	slices.SortFunc(p.fields, func(f, g field) int { return f.compare(g.name) })
	for i, f := range p.fields[1:] {
		if f.name == p.fields[i].name {
			return errs.Corrupt("a shredded variant has two fields named %q", f.name)
		}
	}
	return nil
}

var shreddedKinds = map[vector.Kind]variantenc.Type{
	vector.KindBool: variantenc.True, vector.KindInt8: variantenc.Int8, vector.KindInt16: variantenc.Int16,
	vector.KindInt32: variantenc.Int32, vector.KindInt64: variantenc.Int64, vector.KindFloat32: variantenc.Float, vector.KindFloat64: variantenc.Double,
	vector.KindDate: variantenc.Date, vector.KindString: variantenc.String, vector.KindBinary: variantenc.Binary, vector.KindUUID: variantenc.UUID,
	vector.KindList: variantenc.Array, vector.KindStruct: variantenc.Object,
}

type clock struct {
	kind vector.Kind
	unit time.Duration
	utc  bool
}

var shreddedClocks = map[clock]variantenc.Type{
	{vector.KindTime, time.Microsecond, false}:      variantenc.Time,
	{vector.KindTimestamp, time.Microsecond, true}:  variantenc.Timestamp,
	{vector.KindTimestamp, time.Microsecond, false}: variantenc.TimestampNTZ,
	{vector.KindTimestamp, time.Nanosecond, true}:   variantenc.TimestampNanos,
	{vector.KindTimestamp, time.Nanosecond, false}:  variantenc.TimestampNTZNanos,
}

// shreddedType returns Null for a type that the specification does not allow.
func shreddedType(t *vector.Type) variantenc.Type {
	switch {
	case t.Content != "" || t.Precision > variantenc.MaxDigits:
		return variantenc.Null
	case t.Unit != 0:
		return shreddedClocks[clock{t.Kind, t.Unit, t.UTC}]
	case t.Kind != vector.KindDecimal:
		return shreddedKinds[t.Kind]
	case t.Precision <= 9:
		return variantenc.Decimal4
	case t.Precision <= 18:
		return variantenc.Decimal8
	default:
		return variantenc.Decimal16
	}
}
