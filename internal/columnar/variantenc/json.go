package variantenc

import (
	"math"
	"time"

	"github.com/parqvec/parqvec/internal/base/jsonform"
)

// Unit returns the tick of a timestamp, or 0 for any other type.
func (t Type) Unit() time.Duration {
	switch t {
	case Timestamp, TimestampNTZ:
		return time.Microsecond
	case TimestampNanos, TimestampNTZNanos:
		return time.Nanosecond
	default:
		return 0
	}
}

// Float returns a Float or a Double, and its size in bits.
func (v Value) Float() (x float64, bitSize int) {
	if v.Type() == Float {
		return float64(math.Float32frombits(uint32(v.Int()))), 32
	}
	return math.Float64frombits(uint64(v.Int())), 64
}

// AppendJSON prints the variant, with each primitive as a column of its type prints. It stops early once out has failed.
func (v Variant) AppendJSON(out *jsonform.Output, buf []byte) []byte {
	metadata, value := v.Parts()
	return printer{out, NamesOf(metadata)}.append(buf, value)
}

type printer struct {
	out   *jsonform.Output
	names Names
}

func (p printer) append(buf []byte, v Value) []byte {
	switch t := v.Type(); t {
	case Null:
		return append(buf, "null"...)
	case True:
		return append(buf, "true"...)
	case False:
		return append(buf, "false"...)
	case Int8, Int16, Int32, Int64:
		return jsonform.Scale(0).Append64(buf, v.Int())
	case Float, Double:
		x, bitSize := v.Float()
		return jsonform.AppendFloat(buf, x, bitSize)
	case Decimal4, Decimal8, Decimal16:
		unscaled, scale := v.Decimal()
		return jsonform.Scale(scale).AppendWords(buf, unscaled[:])
	case Date:
		return jsonform.AppendDate(buf, int32(v.Int()))
	case Time:
		return jsonform.NewClock(time.Microsecond, false).AppendTime(buf, v.Int())
	case Binary:
		return p.out.AppendBase64(buf, v.Payload())
	case String:
		return p.out.AppendString(buf, v.Payload())
	case UUID:
		return jsonform.AppendUUID(buf, v.Payload())
	case Object:
		return append(p.appendParts(append(buf, '{'), v), '}')
	case Array:
		return append(p.appendParts(append(buf, '['), v), ']')
	default:
		return jsonform.NewClock(t.Unit(), t == Timestamp || t == TimestampNanos).AppendTimestamp(buf, v.Int())
	}
}

func (p printer) appendParts(buf []byte, v Value) []byte {
	parts := v.Container()
	for i := 0; i < parts.Len() && (p.out == nil || p.out.Err == nil); i++ {
		if i > 0 {
			buf = append(buf, ',')
		}
		if v.Type() == Object {
			buf = append(p.out.AppendString(buf, p.names.At(parts.ID(i))), ':')
		}
		buf = p.out.Spill(p.append(buf, parts.At(i)))
	}
	return buf
}
