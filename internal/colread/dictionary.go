package colread

import (
	"slices"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/column"
	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/internal/format"
	"github.com/parqvec/parqvec/internal/kernel"
	"github.com/parqvec/parqvec/internal/mem"
)

// parseDictionary decodes the n PLAIN values in dictionary.Bytes. They are
// converted here, once, so that a look-up is all that a row costs.
func (v *values) parseDictionary(n int) error {
	d := &v.dictionary
	leastBits := 8 * int64(v.storedWidth)
	switch v.physical {
	case format.Boolean:
		leastBits = 1
	case format.ByteArray:
		leastBits = 32
	}
	if int64(n) > 8*int64(len(d.Bytes))/leastBits {
		return errs.Corrupt("a dictionary page of %d bytes cannot hold its %d values", len(d.Bytes), n)
	}
	d.Len, v.hasDictionary = n, true
	if d.Layout == column.Bits {
		return nil
	}
	if err := v.reset(format.Plain, d.Bytes); err != nil {
		return err
	}
	mem.Reuse(&d.Values, n*d.Width)
	if d.Layout == column.Spans {
		return v.readSpans(d.Spans())
	}
	return v.readFixed(d.Values, n)
}

// readDictionary appends n values of a dictionary-encoded page, or their indices.
func (v *values) readDictionary(n int) error {
	if v.keepDictionary && v.count == 0 {
		v.out.Indexed = true
	}
	if v.out.Layout == column.Spans && !v.out.Indexed {
		if err := v.borrow(v.out.Spans(), dictionaryLender, v.dictionary.Bytes); err != nil {
			return err
		}
	}
	dst, err := v.extend(n)
	switch {
	case err != nil:
		return err
	case v.out.Indexed:
		return v.readIndices(mem.Cast[uint32](dst))
	default:
		return v.gatherer.read(v, dst)
	}
}

// readIndices decodes indices, and checks them against the dictionary's size.
func (v *values) readIndices(dst []uint32) error {
	if err := v.rle.Read(dst); err != nil {
		return err
	}
	if largest := slices.Max(dst); int64(largest) >= int64(v.dictionary.Len) {
		return errs.Corrupt("dictionary index %d out of range (size %d)", largest, v.dictionary.Len)
	}
	return nil
}

// resolveIndices turns the batch's indices into values, for a writer that has fallen back from its dictionary.
func (v *values) resolveIndices() error {
	if !v.out.Indexed {
		return nil
	}
	indices := scratchOf[uint32](v, v.count)
	copy(indices, v.out.Indices())
	v.begin()
	if v.out.Layout == column.Spans {
		v.lender, v.lent = dictionaryLender, v.dictionary.Bytes
	}
	dst, err := v.extend(len(indices))
	if err != nil {
		return err
	}
	return v.gatherer.lookup(v, dst, indices)
}

func (v *values) readDictionaryBools(at, n int) error {
	indices := scratchOf[uint32](v, n)
	if err := v.readIndices(indices); err != nil {
		return err
	}
	for i, index := range indices {
		bit := [1]uint64{uint64(v.dictionary.Bytes[index/8] >> (index % 8) & 1)}
		kernel.AppendBits(v.out.Bits, at+i, bit[:], 0, 1)
	}
	return nil
}

// A gatherer fills dst from v's dictionary, whose values have one particular width.
type gatherer interface {
	read(v *values, dst []byte) error // by the page's next indices
	lookup(v *values, dst []byte, indices []uint32) error
}

func gathererFor(width int) gatherer {
	switch width {
	case 1:
		return gatherAs[uint8]{}
	case 2:
		return gatherAs[uint16]{}
	case 4:
		return gatherAs[uint32]{}
	case 8:
		return gatherAs[uint64]{}
	case 16:
		return gatherAs[[2]uint64]{}
	case 32:
		return gatherAs[[4]uint64]{}
	default:
		return gatherBytes{}
	}
}

type gatherAs[T any] struct{}

func (gatherAs[T]) read(v *values, dst []byte) error {
	return decode.ReadDictionary(mem.Cast[T](dst), mem.Cast[T](v.dictionary.Values), &v.rle)
}

func (gatherAs[T]) lookup(v *values, dst []byte, indices []uint32) error {
	return decode.Lookup(mem.Cast[T](dst), mem.Cast[T](v.dictionary.Values), indices)
}

type gatherBytes struct{}

func (g gatherBytes) read(v *values, dst []byte) error {
	indices := scratchOf[uint32](v, len(dst)/v.out.Width)
	if err := v.readIndices(indices); err != nil {
		return err
	}
	return g.lookup(v, dst, indices)
}

func (gatherBytes) lookup(v *values, dst []byte, indices []uint32) error {
	for _, index := range indices {
		dst = dst[copy(dst, v.dictionary.Slot(int(index))):]
	}
	return nil
}
