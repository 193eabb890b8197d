package colread

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/format"
)

// A spanOwner ensures that all spans of a batch point into one buffer, so that a span needs no buffer number.
//
// Most batches lie within one page or one dictionary, and borrow that buffer: no string is copied. A batch
// that needs a second buffer copies the bytes that it uses into its own.
type spanOwner struct {
	own       mem.Buffer
	ownClaims *claims // is charged for own
	numKept   int     // spans that point into own; the others point into lent
	lender    lender
	lent      []byte

	borrowed lender // the buffer that the finished batch points into, unless that is own
}

type lender uint8

const (
	noLender lender = iota
	pageLender
	dictionaryLender
)

func (o *spanOwner) begin() {
	o.own.Reset()
	*o = spanOwner{own: o.own, ownClaims: o.ownClaims}
}

// borrow switches to the buffer that the next spans will point into. spans are those so far, whose bytes
// it copies if they are in another buffer.
func (o *spanOwner) borrow(spans []decode.Span, from lender, lent []byte) error {
	if o.lender == from {
		return nil
	}
	err := o.keep(spans)
	o.lender, o.lent = from, lent
	return err
}

// keep copies the bytes of the spans that are still borrowed.
func (o *spanOwner) keep(spans []decode.Span) error {
	if o.lender != noLender {
		move, at := column.PlanMove(spans[o.numKept:]), len(o.own.Bytes)
		if move.Size > column.MaxBytes-at {
			return errTooManyBytes
		}
		if err := o.ownClaims.claimStrings(at + move.Size); err != nil {
			return err
		}
		mem.Extend(&o.own.Bytes, move.Size)
		move.Apply(o.own.Bytes, at, o.lent)
	}
	o.numKept, o.lender, o.lent = len(spans), noLender, nil
	return nil
}

// finish returns the buffer that all the spans point into.
func (o *spanOwner) finish(spans []decode.Span) (bytes []byte, err error) {
	if o.numKept == 0 {
		bytes, o.borrowed = o.lent, o.lender
	} else {
		err = o.keep(spans)
		bytes = o.own.Bytes
	}
	o.lender = noLender
	return bytes, err
}

// readStrings appends n byte arrays that are not dictionary-encoded.
func (v *values) readStrings(n int) error {
	// DELTA_BYTE_ARRAY values are not contiguous in the page, so they are built in the batch's own buffer.
	from := pageLender
	if v.encoding == format.DeltaByteArray {
		from = noLender
	}
	if err := v.borrow(v.out.Spans(), from, v.encoded); err != nil {
		return err
	}
	dst, err := v.extend(n)
	if err != nil {
		return err
	}
	spans := mem.Cast[decode.Span](dst)
	if from == pageLender {
		err = v.readSpans(spans)
	} else {
		v.numKept = v.count
		v.own.Bytes, err = v.rare.deltaBytes.Read(spans, v.own.Bytes)
	}
	v.stringBytes += int64(spans[n-1].Offset + spans[n-1].Length - spans[0].Offset)
	return err
}

// growPooled is slices.Grow for a pooled buffer.
func growPooled(buf []byte, n int) []byte {
	mem.Extend(&buf, n)
	return buf[:len(buf)-n]
}
