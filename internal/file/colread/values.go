package colread

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// values decodes a leaf's non-null values into its vector, back to back.
type values struct {
	out         column.Data
	count       int   // of values in out
	stringBytes int64 // see Column.Size

	slots   mem.Buffer // storage for out.Values, unless inPlace
	inPlace bool       // out.Values is a part of the page

	physical    format.Type
	storedWidth int       // 0 for booleans and byte arrays
	convert     converter // nil if values are stored as the vector holds them

	decoders
	spanOwner

	isCategorical  bool
	inDictionary   bool // the values being converted are the dictionary's
	keepDictionary bool
	hasDictionary  bool
	hasLongEntries bool
	dictionary     column.Data // in the vector's type; its Bytes are the whole page

	dictionaryPage, dictionaryEntries mem.Buffer // storage for dictionary

	scratch, scratchBytes []byte
	claims                claims
}

func (v *values) init(node *schema.Node, keepDictionaries bool) {
	t := &node.Field.Type
	v.physical, v.storedWidth = node.Element.Type, schema.StoredWidth(node.Element)
	v.out.Layout, v.out.Width = layoutOf(t)
	if v.out.Layout == column.Fixed {
		v.convert = converterOf(node)
		if t.HasNanos {
			v.convert = v.fromInt96
		}
		v.convert = v.convert.rebasing(node)
	}
	v.isCategorical = t.Categorical
	v.keepDictionary = keepDictionaries && t.Kind != vector.KindBool
	v.dictionary.Layout, v.dictionary.Width = v.out.Layout, v.out.Width
	v.out.Dictionary, v.ownClaims = &v.dictionary, &v.claims
}

func layoutOf(t *vector.Type) (layout column.Layout, width int) {
	switch t.Kind {
	case vector.KindBool:
		return column.Bits, 0
	case vector.KindString, vector.KindBinary:
		return column.Spans, column.SpanWidth
	case vector.KindInt8, vector.KindInt16, vector.KindInt32, vector.KindInt64,
		vector.KindUint8, vector.KindUint16, vector.KindUint32, vector.KindUint64,
		vector.KindFloat16, vector.KindFloat32, vector.KindFloat64, vector.KindDecimal,
		vector.KindFixedBinary, vector.KindUUID,
		vector.KindDate, vector.KindTime, vector.KindTimestamp, vector.KindDuration, vector.KindInterval:
		return column.Fixed, t.Width()
	case vector.KindList, vector.KindMap, vector.KindStruct, vector.KindVariant: // never the kind of a leaf
	}
	panic("colread: no layout for a leaf of kind " + t.Kind.String())
}

func (v *values) begin() {
	v.slots.Reset()
	v.count, v.stringBytes, v.out.Indexed, v.inPlace = 0, 0, false, false
	v.out.Values, v.out.Bits, v.out.Nanos = v.slots.Bytes, v.out.Bits[:0], v.out.Nanos[:0]
	if v.out.Layout == column.Spans {
		v.spanOwner.begin()
	}
}

// read appends the next n values of the page.
func (v *values) read(n int) error {
	if v.out.Layout == column.Bits {
		return v.readBools(n)
	}
	if usesDictionary(v.encoding) {
		return v.readDictionary(n)
	}
	if err := v.resolveIndices(); err != nil {
		return err
	}
	if v.out.Layout == column.Spans {
		return v.readStrings(n)
	}
	if v.canBorrow() {
		return v.borrowValues(n)
	}
	dst, err := v.extend(n)
	if err != nil {
		return err
	}
	return v.readFixed(dst, n)
}

// slotWidth returns the bytes that a slot takes in out.Values.
func (v *values) slotWidth() int {
	if v.out.Indexed {
		return column.IndexWidth
	}
	return v.out.Width
}

// extend makes room for n more slots, and returns it.
func (v *values) extend(n int) ([]byte, error) {
	width := v.slotWidth()
	if int64(v.count+n)*int64(width) > column.MaxBytes {
		return nil, errTooManyBytes
	}
	if err := v.claims.slots.Raise(v.claims.budget, int64(v.count+n)*int64(width)); err != nil {
		return nil, err
	}
	v.copyBorrowed()
	v.count += n
	return v.extendSlots(n * width), nil
}

func (v *values) extendSlots(size int) []byte {
	added := mem.Extend(&v.slots.Bytes, size)
	v.out.Values = v.slots.Bytes
	return added
}

var errTooManyBytes = errs.Limit("one row of this column needs over %d bytes", column.MaxBytes)

// finish moves the values to their slots, which out's Len, Nulls and Valid describe.
func (v *values) finish() (err error) {
	out, numValues := &v.out, v.count
	if out.Layout == column.Spans && !out.Indexed {
		if out.Bytes, err = v.spanOwner.finish(out.Spans()); err != nil {
			return err
		}
	}
	if v.hasLongEntries && v.borrowed != pageLender {
		v.stringBytes = out.StringBytes(0)
	}
	spreadNanos(out, numValues)
	if out.Nulls == 0 {
		return nil
	}
	if out.Layout == column.Bits {
		clear(mem.Extend(&out.Bits, len(out.Valid)-len(out.Bits)))
		kernel.SpreadBits(out.Bits, out.Valid, numValues)
		return nil
	}
	if _, err := v.extend(out.Nulls); err != nil {
		return err
	}
	kernel.Spread(out.Values, v.slotWidth(), out.Valid, numValues)
	return nil
}

// leavePage copies what the batch still needs from the current page.
func (v *values) leavePage() error {
	v.copyBorrowed()
	if v.lender != pageLender {
		return nil
	}
	return v.keep(v.out.Spans())
}

func (v *values) releaseBatch() {
	v.out.Values, v.inPlace = nil, false
	v.claims.dropBatch()
	mem.Put(&v.out.Valid)
	v.slots.Release()
	mem.Put(&v.out.Bits)
	mem.Put(&v.out.Nanos)
	v.own.Release()
	mem.Put(&v.scratch)
	mem.Put(&v.scratchBytes)
}

// scratchOf returns n values of v's scratch space.
func scratchOf[T any](v *values, n int) []T {
	mem.Reuse(&v.scratch, n*mem.SizeOf[T]())
	return mem.Cast[T](v.scratch)
}
