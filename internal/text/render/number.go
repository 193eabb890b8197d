package render

import (
	"strconv"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/vector"
)

func appendInt[T int8 | int16 | int32 | int64](buf []byte, x T) []byte {
	return strconv.AppendInt(buf, int64(x), 10)
}

func appendUint[T uint8 | uint16 | uint32 | uint64](buf []byte, x T) []byte {
	return strconv.AppendUint(buf, uint64(x), 10)
}

func appendFloat16(buf []byte, x vector.Float16) []byte { return appendFloat32(buf, x.Float32()) }
func appendFloat32(buf []byte, x float32) []byte        { return jsonform.AppendFloat(buf, float64(x), 32) }
func appendFloat64(buf []byte, x float64) []byte        { return jsonform.AppendFloat(buf, x, 64) }

func newDecimals(t vector.Type) encoder {
	switch s := jsonform.Scale(t.Scale); t.Width() {
	case 8:
		return each(s.Append64)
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
