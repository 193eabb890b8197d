package colread

import (
	"slices"
	"sync/atomic"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
)

// numDictionaries is the source of their serial numbers.
var numDictionaries atomic.Uint64

// parseDictionary decodes the n PLAIN values in dictionaryPage. They are converted here, once, so that
// each row costs only a look-up.
func (v *values) parseDictionary(n int) error {
	d := &v.dictionary
	d.Serial = numDictionaries.Add(1)
	d.Bytes, d.BytesOwner = v.dictionaryPage.Bytes, &v.dictionaryPage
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
	if d.Layout == column.Fixed && v.convert == nil {
		d.Values, d.ValuesOwner = d.Bytes[:n*d.Width], &v.dictionaryPage // no copy is needed
		return nil
	}
	if err := v.reset(format.Plain, d.Bytes); err != nil {
		return err
	}
	if err := v.claims.dictionaryEntries.Raise(v.claims.scanBudget, int64(n)*int64(d.Width)); err != nil {
		return err
	}
	v.dictionaryEntries.Reuse(n * d.Width)
	d.Values, d.ValuesOwner = v.dictionaryEntries.Bytes, &v.dictionaryEntries
	if d.Layout == column.Spans {
		if err := v.readSpans(d.Spans()); err != nil {
			return err
		}
		v.hasLongEntries = slices.ContainsFunc(d.Spans(), isLong)
		return v.noteCategories()
	}
	d.Nanos, v.inDictionary = d.Nanos[:0], true
	defer func() { v.inDictionary = false }()
	return v.readFixed(d.Values, n)
}

// isLong reports whether a dictionary entry is long enough to count in the size of a batch.
func isLong(entry decode.Span) bool { return entry.Length > 256 }

// readDictionary appends n values of a dictionary-encoded page, or their indices.
func (v *values) readDictionary(n int) error {
	dst, err := v.extendFromDictionary(n)
	if err != nil {
		return err
	}
	if v.out.Indexed {
		return v.readIndices(mem.Cast[uint32](dst))
	}
	switch entries := v.dictionary.Values; v.out.Width {
	case 1:
		return readAs[uint8](dst, entries, &v.rle)
	case 2:
		return readAs[uint16](dst, entries, &v.rle)
	case 4:
		return readAs[uint32](dst, entries, &v.rle)
	case 8:
		if err := v.readDictionaryNanos(n); err != nil {
			return err
		}
		return readAs[uint64](dst, entries, &v.rle)
	case 16:
		return readAs[[2]uint64](dst, entries, &v.rle)
	}
	indices := scratchOf[uint32](v, n)
	if err := v.readIndices(indices); err != nil {
		return err
	}
	return v.lookUp(dst, indices)
}

func readAs[T any](dst, entries []byte, indices *decode.RLE) error {
	return decode.ReadDictionary(mem.Cast[T](dst), mem.Cast[T](entries), indices)
}

// readSomeDictionary is like readDictionary, but looks up only the indices whose bit is set in mask.
func (v *values) readSomeDictionary(n int, mask []uint64) error {
	indices := scratchOf[uint32](v, n)
	if err := v.rle.Read(indices); err != nil {
		return err
	}
	indices = indices[:kernel.Compact(v.scratch, v.scratch, column.IndexWidth, mask)]
	if err := v.checkIndices(indices); err != nil {
		return err
	}
	dst, err := v.extendFromDictionary(len(indices))
	if err != nil || v.out.Indexed {
		copy(dst, mem.Bytes(indices))
		return err
	}
	return v.lookUp(dst, indices)
}

// extendFromDictionary makes room for n values or, if the batch keeps its dictionary, n indices.
func (v *values) extendFromDictionary(n int) ([]byte, error) {
	if v.keepDictionary && v.count == 0 {
		v.out.Indexed = true
	}
	if v.out.Layout == column.Spans && !v.out.Indexed {
		if err := v.borrow(v.out.Spans(), dictionaryLender, v.dictionary.Bytes); err != nil {
			return nil, err
		}
	}
	return v.extend(n)
}

func (v *values) readIndices(dst []uint32) error {
	if err := v.rle.Read(dst); err != nil {
		return err
	}
	return v.checkIndices(dst)
}

func (v *values) checkIndices(indices []uint32) error {
	if largest := kernel.Max(indices); int64(largest) >= int64(v.dictionary.Len) {
		return errs.Corrupt("dictionary index %d out of range (size %d)", largest, v.dictionary.Len)
	}
	return nil
}

// resolveIndices turns the batch's indices into values, when a chunk falls back from dictionary encoding
// in the middle of a batch.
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
	return v.lookUp(dst, indices)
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
