package render

import (
	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/vector"
)

func appendInt[T int8 | int16](buf []byte, x T) []byte {
	return jsonform.AppendInt(buf, int64(x))
}

func appendUint[T uint8 | uint16 | uint32 | uint64](buf []byte, x T) []byte {
	return jsonform.AppendUint(buf, uint64(x))
}

func appendFloat16(buf []byte, x vector.Float16) []byte { return appendFloat32(buf, x.Float32()) }
func appendFloat32(buf []byte, x float32) []byte        { return jsonform.AppendFloat(buf, float64(x), 32) }

// The commonest numbers have encoders of their own, which spares each value an indirect call.
type (
	integers[T int32 | int64] struct{ elements[T] }
	doubles                   struct{ elements[float64] }
	decimals                  struct {
		elements[int64]
		scale jsonform.Scale
	}
)

func (e *integers[T]) append(buf []byte, i int) []byte {
	return jsonform.AppendInt(buf, int64(e.values[i]))
}
func (e *doubles) append(buf []byte, i int) []byte  { return jsonform.AppendFloat(buf, e.values[i], 64) }
func (e *decimals) append(buf []byte, i int) []byte { return e.scale.Append64(buf, e.values[i]) }

func newDecimals(t vector.Type) encoder {
	switch s := jsonform.Scale(t.Scale); t.Width() {
	case 8:
		return &decimals{scale: s}
	case 16:
		return each(func(buf []byte, x vector.Int128) []byte { return s.AppendWords(buf, x[:]) })
	default:
		return each(func(buf []byte, x vector.Int256) []byte { return s.AppendWords(buf, x[:]) })
	}
}

func appendInterval(buf []byte, x vector.Interval) []byte {
	buf = appendUint(append(buf, `{"months":`...), x.Months)
	buf = appendUint(append(buf, `,"days":`...), x.Days)
	buf = appendUint(append(buf, `,"millis":`...), x.Millis)
	return append(buf, '}')
}
