package column

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// Lookup fills dst with the slots of the dictionary d at the indices, which must be in range.
func (d *Data) Lookup(dst []byte, indices []uint32) error {
	switch d.Width {
	case 4:
		return decode.Lookup(mem.Cast[uint32](dst), mem.Cast[uint32](d.Values), indices)
	case 8:
		return decode.Lookup(mem.Cast[uint64](dst), mem.Cast[uint64](d.Values), indices)
	}
	for _, index := range indices {
		dst = dst[copy(dst, d.Values[int(index)*d.Width:][:d.Width]):]
	}
	return nil
}

// Descend returns the column or field at a path of positions among siblings.
func Descend(columns []*Data, path []int) (d *Data) {
	for _, i := range path {
		d = columns[i]
		columns = d.Children
	}
	return d
}

// A Gatherer collects slots of other columns in one that owns its buffers.
type Gatherer struct {
	Data
	// KeepDictionary lets Data hold indices for as long as all its slots come from a dictionary. The
	// columns that are added must all use the same dictionary.
	KeepDictionary bool
	// SharesBytes lets spans point into the bytes of their source, with KeepDictionary. Only one column
	// may then be added between two resets.
	SharesBytes bool
	// Budget, if it is set, is charged for the values and bytes of a leaf.
	Budget *limit.Budget

	valuesClaim, bytesClaim limit.Claim
	bits                    []uint64
	indices                 []uint32
	children                []*Gatherer // storage for Children
}

// Reset drops the slots.
func (g *Gatherer) Reset() {
	g.Len, g.Nulls, g.Indexed = 0, 0, false
	g.Valid, g.Bits, g.Values, g.Bytes = g.Valid[:0], g.Bits[:0], g.Values[:0], g.Bytes[:0]
	g.Nanos, g.Categories = g.Nanos[:0], nil
	for _, child := range g.children {
		child.Reset()
	}
}

// Release drops the gatherer's slots, buffers and claims. It can be used again.
func (g *Gatherer) Release() {
	g.valuesClaim.Drop()
	g.bytesClaim.Drop()
	*g = Gatherer{KeepDictionary: g.KeepDictionary, SharesBytes: g.SharesBytes, Budget: g.Budget}
}

// Add appends the slots of src whose bit is set in mask, which has a bit for
// each. The columns that are added between two resets have one type.
func (g *Gatherer) Add(src *Data, mask []uint64) error {
	at, count := g.Len, kernel.Count(mask)
	if err := g.valuesClaim.Raise(g.Budget, int64(at+count)*int64(src.Width)); err != nil {
		return err
	}
	if at == 0 {
		g.Layout, g.Width, g.Dictionary, g.Indexed = src.Layout, src.Width, src.Dictionary, src.Indexed && g.KeepDictionary
		g.Offsets, g.Children = g.Offsets[:0], g.Children[:0]
	}
	if g.Indexed && !src.Indexed {
		g.indices = append(g.indices[:0], g.Indices()...)
		g.Indexed, g.Values = false, g.Values[:0]
		if err := g.addFromDictionary(g.Dictionary, 0); err != nil {
			return err
		}
	}
	g.Len, g.Categories = g.Len+count, cmp.Or(g.Categories, src.Categories)
	if src.Nulls == 0 {
		g.Valid = lengthened(g.Valid, kernel.Words(g.Len))
		kernel.Fill(g.Valid, at, count)
	} else {
		g.Nulls += count - g.addBits(&g.Valid, at, src.Valid, mask)
	}

	switch {
	case src.Layout == List:
		return g.addLists(src, mask)
	case src.Layout == Struct:
		return g.addChildren(src, mask)
	case src.Layout == Bits:
		g.addBits(&g.Bits, at, src.Bits, mask)
	case g.Indexed:
		g.Values = appendCompacted(g.Values, src.Values, IndexWidth, mask)
	case src.Indexed:
		g.indices = lengthened(g.indices[:0], src.Len)
		g.indices = g.indices[:kernel.Compact(mem.Bytes(g.indices), src.Values, IndexWidth, mask)]
		return g.addFromDictionary(src.Dictionary, at)
	default:
		g.Values = appendCompacted(g.Values, src.Values, g.Width, mask)
		g.addNanos(at, src, mask)
		if !g.SharesBytes {
			return g.ownBytes(at, src.Bytes)
		}
		g.Bytes, g.BytesOwner = src.Bytes, src.BytesOwner
	}
	return nil
}

// addLists appends the offsets of the chosen lists, and then their elements.
func (g *Gatherer) addLists(src *Data, mask []uint64) error {
	if len(g.Offsets) == 0 {
		g.Offsets = append(g.Offsets, 0)
	}
	elements := lengthened(g.bits[:0], kernel.Words(src.Children[0].Len))
	clear(elements)
	g.bits = elements
	end := g.Offsets[len(g.Offsets)-1]
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			slot := i<<6 + bits.TrailingZeros64(word)
			start, n := src.Offsets[slot], src.Offsets[slot+1]-src.Offsets[slot]
			if n > MaxElements-end {
				return ErrTooManyElements
			}
			end += n
			g.Offsets = append(g.Offsets, end)
			if n > 0 {
				kernel.Fill(elements, int(start), int(n))
			}
		}
	}
	return g.addChildren(src, elements)
}

func (g *Gatherer) addChildren(src *Data, mask []uint64) error {
	g.Children = g.Children[:0]
	for i, part := range src.Children {
		if i == len(g.children) {
			g.children = append(g.children, new(Gatherer))
		}
		child := g.children[i]
		child.KeepDictionary, child.SharesBytes = g.KeepDictionary, g.SharesBytes
		g.Children = append(g.Children, &child.Data)
		if err := child.Add(part, mask); err != nil {
			return err
		}
	}
	return nil
}

func lengthened[T any](s []T, n int) []T { return slices.Grow(s, n-len(s))[:n] }

func appendCompacted(dst, src []byte, width int, mask []uint64) []byte {
	at := len(dst)
	dst = lengthened(dst, at+len(src))
	return dst[:at+width*kernel.Compact(dst[at:], src, width, mask)]
}

// addBits appends the chosen bits of src to the first at of *dst, and counts those that are set.
func (g *Gatherer) addBits(dst *[]uint64, at int, src, mask []uint64) int {
	g.bits = lengthened(g.bits[:0], len(mask))
	n := kernel.CompactBits(g.bits, src, mask)
	*dst = lengthened(*dst, kernel.Words(at+n))
	kernel.AppendBits(*dst, at, g.bits, 0, n)
	return kernel.Count(g.bits[:kernel.Words(n)])
}

// addFromDictionary fills the slots from at on by g.indices. Their validity is in place.
func (g *Gatherer) addFromDictionary(dictionary *Data, at int) error {
	g.Values = lengthened(g.Values, (at+len(g.indices))*g.Width)
	if err := dictionary.Lookup(g.Values[at*g.Width:], g.indices); err != nil {
		return err
	}
	for i := at; i < g.Len && g.Nulls > 0; i++ {
		if g.IsNull(i) {
			clear(g.Values[i*g.Width:][:g.Width])
		}
	}
	g.lookUpNanos(at, dictionary)
	return g.ownBytes(at, dictionary.Bytes)
}

// ownBytes copies into g.Bytes the parts of lent that the spans from at on point to.
func (g *Gatherer) ownBytes(at int, lent []byte) error {
	if g.Layout != Spans {
		return nil
	}
	move, end := PlanMove(g.Spans()[at:]), len(g.Bytes)
	if move.Size > MaxBytes-end {
		return ErrTooManyBytes
	}
	if err := g.bytesClaim.Raise(g.Budget, int64(end+move.Size)); err != nil {
		return err
	}
	g.Bytes = lengthened(g.Bytes, end+move.Size)
	move.Apply(g.Bytes, end, lent)
	return nil
}

// The errors for a column past MaxBytes or MaxElements.
var (
	ErrTooManyBytes    = errs.Limit("a column of one batch cannot hold over %d bytes", MaxBytes)
	ErrTooManyElements = errs.Limit("a column of one batch cannot hold over %d elements", MaxElements)
)
