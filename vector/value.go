package vector

import (
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// Value returns a copy of slot i as an ordinary Go value. It works on every
// vector, but allocates: loops over many rows should use the typed accessors.
//
//	null                  nil
//	bool, int8 … float64  the Go type of that name, or Float16
//	decimal               Decimal
//	string                string
//	binary, fixed binary  []byte
//	uuid                  [16]byte
//	date, timestamp       time.Time: in Type.Zone if this machine knows it, and else
//	                      in UTC, whether or not the type is adjusted to it
//	time                  time.Duration since midnight
//	duration              time.Duration or, past its 292 years, a Decimal of seconds
//	interval              Interval
//	list                  []any
//	map                   []MapEntry
//	struct                map[string]any
//	variant               variant.Value
func (v Vector) Value(i int) any {
	t, d := &v.field.Type, v.storage()
	if d.IsNull(i) {
		return nil
	}
	//exhaustive:ignore scalarValue names the other kinds
	switch t.Kind {
	case KindBool:
		return column.Bit(d.Bits, i)
	case KindList:
		list := make([]any, d.Offsets[i+1]-d.Offsets[i])
		for j := range list {
			list[j] = v.child(0).Value(int(d.Offsets[i]) + j)
		}
		return list
	case KindMap:
		entries := make([]MapEntry, d.Offsets[i+1]-d.Offsets[i])
		for j := range entries {
			at := int(d.Offsets[i]) + j
			entries[j] = MapEntry{v.child(0).Value(at), v.child(1).Value(at)}
		}
		return entries
	case KindStruct:
		fields := make(map[string]any, len(t.Fields))
		for j := range t.Fields {
			fields[t.Fields[j].Name] = v.child(j).Value(i)
		}
		return fields
	case KindVariant:
		return Variants{d}.At(i).Clone()
	case KindTimestamp:
		instant := scalar.TimeOfTicks(load[int64](d.Slot(i)), t.Unit)
		if t.HasNanos {
			instant = instant.Add(time.Duration(d.NanosAt(i)))
		}
		return instant.In(scalar.Zone(t.Zone))
	default:
		return scalarValue(t, d.Slot(i))
	}
}

func scalarValue(t *Type, slot []byte) any {
	switch t.Kind {
	case KindInt8:
		return load[int8](slot)
	case KindInt16:
		return load[int16](slot)
	case KindInt32:
		return load[int32](slot)
	case KindInt64:
		return load[int64](slot)
	case KindUint8:
		return load[uint8](slot)
	case KindUint16:
		return load[uint16](slot)
	case KindUint32:
		return load[uint32](slot)
	case KindUint64:
		return load[uint64](slot)
	case KindFloat16:
		return load[Float16](slot)
	case KindFloat32:
		return load[float32](slot)
	case KindFloat64:
		return load[float64](slot)
	case KindDecimal:
		return Decimal{loadUnscaled(t, slot), t.Scale}
	case KindString:
		return string(slot)
	case KindUUID:
		return [uuidSize]byte(slot)
	case KindDate:
		return time.Unix(int64(load[int32](slot))*scalar.SecondsPerDay, 0).UTC()
	case KindTime:
		return time.Duration(load[int64](slot)) * t.Unit
	case KindDuration:
		ticks := load[time.Duration](slot)
		if ticks*t.Unit/t.Unit != ticks {
			return NewDecimal(int64(ticks), fractionDigits[t.Unit])
		}
		return ticks * t.Unit
	case KindInterval:
		return load[Interval](slot)
	case KindBinary, KindFixedBinary:
		return append([]byte{}, slot...)
	case KindBool, KindTimestamp, KindList, KindMap, KindStruct, KindVariant: // handled by Value
	}
	panic("vector: no Go value for kind " + t.Kind.String())
}

// fractionDigits gives the digits of a second that each unit has.
var fractionDigits = map[time.Duration]int{time.Second: 0, time.Millisecond: 3, time.Microsecond: 6, time.Nanosecond: 9}

func load[T any](slot []byte) T { return mem.Cast[T](slot)[0] }

func loadUnscaled(t *Type, slot []byte) Int256 {
	switch t.element() {
	case int64Element:
		return int128Of(load[int64](slot)).widen()
	case int128Element:
		return load[Int128](slot).widen()
	default:
		return load[Int256](slot)
	}
}
