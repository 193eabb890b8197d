package unshred

import (
	"bytes"
	"slices"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/column"
	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/mem"
	"github.com/parqvec/parqvec/internal/schema"
	"github.com/parqvec/parqvec/internal/varbin"
)

// An Assembler turns each batch of a variant's stored group into one of variants.
type Assembler struct {
	// Out holds the variants from one Assemble until the stored batch changes.
	Out column.Data
	// Blamed is the leaf that the last error is about.
	Blamed int

	stored, metadata *column.Data
	metadataLeaf     int
	root             *pair
	keys             map[string]int // a number for each shredded name
	planErr          error

	// These follow the metadata of the current row.
	current []byte
	checker varbin.Checker
	ids     []int // of each shredded name, or -1

	built  column.Data // the values, unless the stored ones serve
	parts  []varbin.Part
	budget *limit.Budget
	claim  limit.Claim
}

// New returns the assembler for a group, whose batches will be in stored, and whose first leaf is given.
func New(group *schema.Node, stored *column.Data, firstLeaf int, budget *limit.Budget) *Assembler {
	a := &Assembler{Blamed: firstLeaf, stored: stored, keys: map[string]int{}, budget: budget}
	a.built = column.Data{Layout: column.Spans, Width: column.SpanWidth}
	a.Out = column.Data{Layout: column.Struct, Children: []*column.Data{&a.built, &a.built}}
	if a.root, a.planErr = a.plan(group, stored, 0); a.planErr == nil && a.metadata == nil {
		a.planErr = errs.Corrupt("a variant has no metadata column")
	}
	a.ids = make([]int, len(a.keys))
	return a
}

// Release gives the assembler's memory to the pool.
func (a *Assembler) Release() {
	mem.Put(&a.built.Values)
	mem.Put(&a.built.Bytes)
	a.claim.Drop()
}

// Assemble checks the stored batch, and fills Out. Values that are not shredded stay where they are.
func (a *Assembler) Assemble() error {
	if a.planErr != nil {
		return a.planErr
	}
	stored, values := a.stored, a.root.value
	inPlace := a.root.typed == nil && values != nil && values.Nulls == stored.Nulls
	if !inPlace {
		values = &a.built
		values.Len, values.Nulls, values.Valid, values.Bytes = stored.Len, stored.Nulls, stored.Valid, values.Bytes[:0]
		mem.Reuse(&values.Values, stored.Len*column.SpanWidth)
		clear(values.Values)
	}
	a.Out.Len, a.Out.Nulls, a.Out.Valid = stored.Len, stored.Nulls, stored.Valid
	a.Out.Children[column.VariantMetadata], a.Out.Children[column.VariantValue] = a.metadata, values
	a.current = nil
	for i := range stored.Len {
		if stored.IsNull(i) {
			continue
		}
		err := a.useMetadata(a.metadata.Slot(i))
		switch {
		case err != nil:
		case inPlace:
			err = a.check(a.root, values.Slot(i), 0)
		default:
			start := len(values.Bytes)
			err = a.appendRequired(a.root, i, 0)
			values.Spans()[i] = decode.Span{Offset: uint32(start), Length: uint32(len(values.Bytes) - start)}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// useMetadata costs little for a row with the metadata of the one before, as most have.
func (a *Assembler) useMetadata(metadata []byte) (err error) {
	if len(a.current) > 0 && bytes.Equal(metadata, a.current) {
		return nil
	}
	if a.checker.Names, err = varbin.ParseNames(metadata); err != nil {
		a.Blamed = a.metadataLeaf
		return err
	}
	a.current = metadata
	for key := range a.ids {
		a.ids[key] = -1
	}
	for id := 0; id < a.checker.Names.Len() && len(a.ids) > 0; id++ {
		if key, isShredded := a.keys[string(a.checker.Names.At(id))]; isShredded {
			a.ids[key] = id
		}
	}
	return nil
}

func (a *Assembler) check(p *pair, value varbin.Value, depth int) error {
	a.Blamed = p.leaf
	return a.checker.Check(value, depth)
}

func (a *Assembler) corrupt(p *pair, format string, args ...any) error {
	a.Blamed = p.leaf
	return errs.Corrupt(format, args...)
}

func has(d *column.Data, i int) bool { return d != nil && !d.IsNull(i) }

func (a *Assembler) appendRequired(p *pair, i, depth int) error {
	hasValue := has(p.value, i)
	if hasValue {
		if err := a.check(p, p.value.Slot(i), depth); err != nil {
			return err
		}
	}
	switch hasTyped := has(p.typed, i); {
	case hasTyped && p.shredded == varbin.Object:
		return a.appendObject(p, i, depth)
	case hasTyped && hasValue:
		return a.corrupt(p, "a variant that is no object has both a value and a typed_value")
	case hasTyped && p.shredded == varbin.Array:
		return a.appendArray(p, i, depth)
	case hasTyped:
		return a.appendPrimitive(p, i)
	case hasValue:
		return a.appendEncoded(p.value.Slot(i))
	default:
		return a.appendEncoded(null)
	}
}

var null = varbin.AppendPrimitive(nil, varbin.Null)

// maxHead bounds what a value takes besides its content and, for a container, 8 bytes a part.
const maxHead = 24

// reserve must come before the values grow: a dictionary's entry can stand in every row.
func (a *Assembler) reserve(size int) error {
	buf := &a.built.Bytes
	if size > column.MaxBytes-maxHead-len(*buf) {
		return column.ErrTooManyBytes
	}
	size += maxHead
	if err := a.claim.Raise(a.budget, int64(len(*buf)+size)); err != nil || size <= cap(*buf)-len(*buf) {
		return err
	}
	used := len(*buf)
	mem.Extend(buf, size)
	*buf = (*buf)[:used]
	return nil
}

func (a *Assembler) appendEncoded(value varbin.Value) error {
	value = value.Exact()
	err := a.reserve(len(value))
	if err == nil {
		a.built.Bytes = append(a.built.Bytes, value...)
	}
	return err
}

func (a *Assembler) appendPrimitive(p *pair, i int) error {
	var slot []byte
	if p.shredded != varbin.True {
		slot = p.typed.Slot(i)
	}
	if err := a.reserve(len(slot)); err != nil {
		return err
	}
	buf, t := a.built.Bytes, p.shredded
	switch t {
	case varbin.True:
		if !column.Bit(p.typed.Bits, i) {
			t = varbin.False
		}
		buf = varbin.AppendPrimitive(buf, t)
	case varbin.String, varbin.Binary:
		buf = varbin.AppendBytes(buf, t, slot)
	case varbin.Decimal4, varbin.Decimal8, varbin.Decimal16:
		if x := mem.Cast[int64](slot)[0]; t == varbin.Decimal4 && x == int64(int32(x)) {
			slot = slot[:4]
		} else if t == varbin.Decimal4 { // past its precision
			t = varbin.Decimal8
		}
		buf = append(varbin.AppendPrimitive(buf, t, p.scale), slot...)
	default:
		buf = varbin.AppendPrimitive(buf, t, slot...)
	}
	a.built.Bytes = buf
	return nil
}

func (a *Assembler) appendArray(p *pair, i, depth int) error {
	start, firstPart := len(a.built.Bytes), len(a.parts)
	for slot := p.typed.Offsets[i]; slot < p.typed.Offsets[i+1]; slot++ {
		a.beginPart(0)
		if err := a.appendRequired(p.element, int(slot), depth+1); err != nil {
			return err
		}
	}
	return a.enclose(varbin.Array, start, firstPart)
}

func (a *Assembler) appendObject(p *pair, i, depth int) error {
	start, firstPart := len(a.built.Bytes), len(a.parts)
	for _, f := range p.fields {
		if !has(f.value, i) && !has(f.typed, i) {
			continue
		}
		if a.ids[f.key] < 0 {
			return a.corrupt(f.pair, "the metadata of a variant lacks the name of its shredded field %q", f.name)
		}
		a.beginPart(a.ids[f.key])
		if err := a.appendRequired(f.pair, i, depth+1); err != nil {
			return err
		}
	}
	if has(p.value, i) {
		if err := a.appendOtherFields(p, p.value.Slot(i)); err != nil {
			return err
		}
		names := a.checker.Names
		slices.SortFunc(a.parts[firstPart:], func(x, y varbin.Part) int { return bytes.Compare(names.At(x.ID), names.At(y.ID)) })
	}
	return a.enclose(varbin.Object, start, firstPart)
}

// appendOtherFields adds those of an object that were not shredded.
func (a *Assembler) appendOtherFields(p *pair, object varbin.Value) error {
	if object.Type() != varbin.Object {
		return a.corrupt(p, "a variant has shredded fields, but its value is no object")
	}
	others := object.Container()
	for i := range others.Len() {
		name := mem.String(a.checker.Names.At(others.ID(i)))
		if _, isShredded := slices.BinarySearchFunc(p.fields, name, field.compare); isShredded {
			return a.corrupt(p, "the shredded field %q of a variant is in its value too", name)
		}
		a.beginPart(others.ID(i))
		if err := a.appendEncoded(others.At(i)); err != nil {
			return err
		}
	}
	return nil
}

func (a *Assembler) beginPart(id int) {
	a.parts = append(a.parts, varbin.Part{ID: id, Start: len(a.built.Bytes)})
}

func (a *Assembler) enclose(t varbin.Type, start, firstPart int) error {
	parts := a.parts[firstPart:]
	a.parts = a.parts[:firstPart]
	if err := a.reserve(8 * len(parts)); err != nil {
		return err
	}
	a.built.Bytes = varbin.Enclose(a.built.Bytes, start, t, parts)
	return nil
}
