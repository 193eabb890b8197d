package variantshred

import (
	"bytes"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
)

// The methods here append the encoding of one value to the built column.

func has(d *column.Data, i int) bool { return d != nil && !d.IsNull(i) }

func (a *Assembler) appendRequired(p *pair, i, depth int) error {
	hasValue := has(p.value, i)
	if hasValue {
		if err := a.check(p, p.value.Slot(i), depth); err != nil {
			return err
		}
	}
	switch hasTyped := has(p.typed, i); {
	case hasTyped && p.shredded == variantenc.Object:
		return a.appendObject(p, i, depth)
	case hasTyped && hasValue:
		return a.corrupt(p, "a variant that is no object has both a value and a typed_value")
	case hasTyped && p.shredded == variantenc.Array:
		return a.appendArray(p, i, depth)
	case hasTyped:
		return a.appendPrimitive(p, i)
	case hasValue:
		return a.appendEncoded(p.value.Slot(i))
	default:
		return a.appendEncoded(null)
	}
}

var null = variantenc.AppendPrimitive(nil, variantenc.Null)

// maxHead bounds what a value takes besides its content and, for a container, 8 bytes a part.
const maxHead = 24

// reserve charges the budget for size more bytes and grows the buffer. Call it before each append: one
// dictionary entry can be repeated in every row, so the input's size is no bound.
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

func (a *Assembler) appendEncoded(value variantenc.Value) error {
	if t := value.Type(); a.checker.Unsorted && (t == variantenc.Object || t == variantenc.Array) {
		return a.appendSorted(value)
	}
	value = value.Exact()
	err := a.reserve(len(value))
	if err == nil {
		a.built.Bytes = append(a.built.Bytes, value...)
	}
	return err
}

func (a *Assembler) appendSorted(container variantenc.Value) error {
	start, firstPart, parts := len(a.built.Bytes), len(a.parts), container.Container()
	for i := range parts.Len() {
		a.beginPart(parts.ID(i))
		if err := a.appendEncoded(parts.At(i)); err != nil {
			return err
		}
	}
	if container.Type() == variantenc.Object {
		a.sortFields(firstPart)
	}
	return a.enclose(container.Type(), start, firstPart)
}

func (a *Assembler) sortFields(firstPart int) {
	names := a.checker.Names
	slices.SortFunc(a.parts[firstPart:], func(x, y variantenc.Part) int { return bytes.Compare(names.At(x.ID), names.At(y.ID)) })
}

func (a *Assembler) appendPrimitive(p *pair, i int) error {
	var slot []byte
	if p.shredded != variantenc.True {
		slot = p.typed.Slot(i)
	}
	if err := a.reserve(len(slot)); err != nil {
		return err
	}
	buf, t := a.built.Bytes, p.shredded
	switch t {
	case variantenc.True:
		if !column.Bit(p.typed.Bits, i) {
			t = variantenc.False
		}
		buf = variantenc.AppendPrimitive(buf, t)
	case variantenc.String, variantenc.Binary:
		buf = variantenc.AppendBytes(buf, t, slot)
	case variantenc.Decimal4, variantenc.Decimal8, variantenc.Decimal16:
		if x := mem.Cast[int64](slot)[0]; t == variantenc.Decimal4 && x == int64(int32(x)) {
			slot = slot[:4]
		} else if t == variantenc.Decimal4 { // past its precision
			t = variantenc.Decimal8
		}
		buf = append(variantenc.AppendPrimitive(buf, t, p.scale), slot...)
	default:
		buf = variantenc.AppendPrimitive(buf, t, slot...)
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
	return a.enclose(variantenc.Array, start, firstPart)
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
		a.sortFields(firstPart)
	}
	return a.enclose(variantenc.Object, start, firstPart)
}

// appendOtherFields adds those of an object that were not shredded.
func (a *Assembler) appendOtherFields(p *pair, object variantenc.Value) error {
	if object.Type() != variantenc.Object {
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
	a.parts = append(a.parts, variantenc.Part{ID: id, Start: len(a.built.Bytes)})
}

func (a *Assembler) enclose(t variantenc.Type, start, firstPart int) error {
	parts := a.parts[firstPart:]
	a.parts = a.parts[:firstPart]
	if err := a.reserve(8 * len(parts)); err != nil {
		return err
	}
	a.built.Bytes = variantenc.Enclose(a.built.Bytes, start, t, parts)
	return nil
}
