package render

import (
	"strconv"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/vector"
)

// An encoder prints the values of one type.
type encoder interface {
	// bind sets the vector that append reads from. It must not be a dictionary vector.
	bind(v vector.Vector) error
	// append prints slot i, which is not null.
	append(buf []byte, i int) []byte
}

// A column wraps an encoder, and handles nulls and dictionary indices for it.
type column struct {
	values  encoder
	isPlain bool          // neither of the next two is set, so that callers may go to values directly
	valid   vector.Bitmap // nil if no slot is null
	indices []uint32      // nil unless the vector is a dictionary
}

func newColumn(out *jsonform.Output, t vector.Type) column { return column{values: newEncoder(out, t)} }

func (c *column) bind(v vector.Vector) (err error) {
	c.valid, c.indices = v.Validity(), nil
	if v.IsDictionary() {
		if c.indices, v, err = v.Dictionary(); err != nil {
			return err
		}
	}
	c.isPlain = c.valid == nil && c.indices == nil
	return c.values.bind(v)
}

func (c *column) isNull(i int) bool { return c.valid != nil && !c.valid.Get(i) }

func (c *column) append(buf []byte, i int) []byte {
	if c.isNull(i) {
		return append(buf, "null"...)
	}
	if c.indices != nil {
		i = int(c.indices[i])
	}
	return c.values.append(buf, i)
}

func newEncoder(out *jsonform.Output, t vector.Type) encoder {
	switch t.Kind {
	case vector.KindBool:
		return new(bools)
	case vector.KindInt8:
		return each(appendInt[int8])
	case vector.KindInt16:
		return each(appendInt[int16])
	case vector.KindInt32:
		return new(integers[int32])
	case vector.KindInt64:
		return new(integers[int64])
	case vector.KindUint8:
		return each(appendUint[uint8])
	case vector.KindUint16:
		return each(appendUint[uint16])
	case vector.KindUint32:
		return each(appendUint[uint32])
	case vector.KindUint64:
		return each(appendUint[uint64])
	case vector.KindFloat16:
		return each(appendFloat16)
	case vector.KindFloat32:
		return each(appendFloat32)
	case vector.KindFloat64:
		return new(doubles)
	case vector.KindDecimal:
		return newDecimals(t)
	case vector.KindString:
		return &texts{out: out}
	case vector.KindBinary:
		return &byteArrays{print: out.AppendBase64}
	case vector.KindFixedBinary:
		return &fixedArrays{print: out.AppendBase64}
	case vector.KindUUID:
		return &fixedArrays{print: jsonform.AppendUUID}
	case vector.KindDate:
		return each(jsonform.AppendDate)
	case vector.KindTime:
		return each(jsonform.NewClock(t.Unit, t.UTC).AppendTime)
	case vector.KindTimestamp:
		return &timestamps{clock: jsonform.NewClock(t.Unit, t.UTC)}
	case vector.KindDuration:
		return each(func(buf []byte, ticks int64) []byte { return appendDuration(buf, ticks, t.Unit) })
	case vector.KindInterval:
		return each(appendInterval)
	case vector.KindList:
		return &lists{out: out, elements: newColumn(out, t.Fields[0].Type)}
	case vector.KindMap:
		return newMaps(out, t.Fields[0].Type, t.Fields[1].Type)
	case vector.KindStruct:
		structs := newObject(out, t.Fields)
		return &structs
	case vector.KindVariant:
		return &variants{out: out}
	default:
		return unsupported{t.Kind}
	}
}

// unsupported is the encoder of an unknown kind. It fails to bind.
type unsupported struct{ kind vector.Kind }

func (e unsupported) bind(vector.Vector) error {
	return errs.Unsupported("%v has no text form", e.kind)
}

func (unsupported) append(buf []byte, _ int) []byte { return buf }

// elements encodes a vector that vector.Values gives as a slice.
type elements[T vector.Element] struct {
	values []T
	print  func([]byte, T) []byte
}

func each[T vector.Element](appendValue func([]byte, T) []byte) encoder {
	return &elements[T]{print: appendValue}
}

func (e *elements[T]) bind(v vector.Vector) (err error) {
	e.values, err = vector.Values[T](v)
	return err
}

func (e *elements[T]) append(buf []byte, i int) []byte { return e.print(buf, e.values[i]) }

type timestamps struct {
	clock jsonform.Clock
	ticks []int64
	nanos []int16
}

func (e *timestamps) bind(v vector.Vector) (err error) {
	e.nanos = v.Nanos()
	e.ticks, err = vector.Values[int64](v)
	return err
}

func (e *timestamps) append(buf []byte, i int) []byte {
	if e.nanos == nil {
		return e.clock.AppendTimestamp(buf, e.ticks[i])
	}
	return e.clock.AppendInstant(buf, time.UnixMicro(e.ticks[i]).Add(time.Duration(e.nanos[i])).UTC())
}

type bools struct{ values vector.Bitmap }

func (e *bools) bind(v vector.Vector) (err error) {
	e.values, err = v.Bools()
	return err
}

func (e *bools) append(buf []byte, i int) []byte { return strconv.AppendBool(buf, e.values.Get(i)) }

type byteArrays struct {
	values vector.Strings
	print  func(buf, value []byte) []byte
}

func (e *byteArrays) bind(v vector.Vector) (err error) {
	e.values, err = v.Strings()
	return err
}

func (e *byteArrays) append(buf []byte, i int) []byte { return e.print(buf, e.values.Bytes(i)) }

type fixedArrays struct {
	values vector.Fixed
	print  func(buf, value []byte) []byte
}

func (e *fixedArrays) bind(v vector.Vector) (err error) {
	e.values, err = v.Fixed()
	return err
}

func (e *fixedArrays) append(buf []byte, i int) []byte { return e.print(buf, e.values.Bytes(i)) }

type variants struct {
	out    *jsonform.Output
	values vector.Variants
}

func (e *variants) bind(v vector.Vector) (err error) {
	e.values, err = v.Variants()
	return err
}

func (e *variants) append(buf []byte, i int) []byte {
	return variantenc.Variant(e.values.At(i)).AppendJSON(e.out, buf)
}
