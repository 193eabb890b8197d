package testfile

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"github.com/parqvec/parqvec/vector"
)

type physical int32

const (
	physicalBool physical = iota
	physicalInt32
	physicalInt64
	physicalInt96
	physicalFloat
	physicalDouble
	physicalBytes
	physicalFixed
)

const (
	secondsPerDay  = 24 * 60 * 60
	unixEpochInJDN = 2_440_588 // the Julian day number of 1970-01-01
)

var le = binary.LittleEndian

// storage is the physical representation of a logical type.
type storage struct {
	typ      vector.Type
	physical physical
	width    int // bytes in a value: 1 for a boolean, 0 for a byte array
}

func storageOf(t vector.Type, opts *ColumnOptions) storage {
	as := func(p physical, width int) storage { return storage{t, p, width} }
	switch t.Kind {
	case vector.KindBool:
		return as(physicalBool, 1)
	case vector.KindInt8, vector.KindInt16, vector.KindInt32,
		vector.KindUint8, vector.KindUint16, vector.KindUint32, vector.KindDate:
		return as(physicalInt32, 4)
	case vector.KindInt64, vector.KindUint64:
		return as(physicalInt64, 8)
	case vector.KindFloat16:
		return as(physicalFixed, 2)
	case vector.KindFloat32:
		return as(physicalFloat, 4)
	case vector.KindFloat64:
		return as(physicalDouble, 8)
	case vector.KindString, vector.KindBinary:
		return as(physicalBytes, 0)
	case vector.KindFixedBinary:
		return as(physicalFixed, t.Size)
	case vector.KindUUID:
		return as(physicalFixed, 16)
	case vector.KindInterval:
		return as(physicalFixed, 12)
	case vector.KindTime:
		if t.Unit == time.Millisecond {
			return as(physicalInt32, 4)
		}
		return as(physicalInt64, 8)
	case vector.KindTimestamp:
		if opts.Int96 && t.UTC && t.Unit == time.Microsecond {
			return as(physicalInt96, 12)
		}
		return as(physicalInt64, 8)
	case vector.KindDecimal:
		return as(decimalStorage(t.Precision, opts))
	default:
		panic(fmt.Sprintf("testfile: %v is not the type of a leaf", t))
	}
}

func decimalStorage(precision int, opts *ColumnOptions) (p physical, width int) {
	switch {
	case opts.Decimal == DecimalByteArray:
		return physicalBytes, 0
	case opts.Decimal == DecimalInt32 && precision <= 9:
		return physicalInt32, 4
	case opts.Decimal <= DecimalInt64 && precision <= 18:
		return physicalInt64, 8
	default:
		return physicalFixed, max(opts.DecimalSize, signedSize(largestUnscaled(precision)))
	}
}

// encode returns the physical bytes of a value in the form of [vector.Vector.Value].
func (s *storage) encode(value any) []byte {
	switch s.typ.Kind {
	case vector.KindInt8:
		return s.integer(int64(value.(int8)))
	case vector.KindInt16:
		return s.integer(int64(value.(int16)))
	case vector.KindInt32:
		return s.integer(int64(value.(int32)))
	case vector.KindInt64:
		return s.integer(value.(int64))
	case vector.KindUint8:
		return s.integer(int64(value.(uint8)))
	case vector.KindUint16:
		return s.integer(int64(value.(uint16)))
	case vector.KindUint32:
		return s.integer(int64(value.(uint32)))
	case vector.KindUint64:
		return s.integer(int64(value.(uint64)))
	case vector.KindString:
		return []byte(value.(string))
	case vector.KindDate:
		days, _ := splitDay(value.(time.Time))
		return s.integer(days)
	case vector.KindTime:
		return s.integer(int64(value.(time.Duration) / s.typ.Unit))
	case vector.KindTimestamp:
		return s.timestamp(value.(time.Time))
	case vector.KindDecimal:
		return s.decimal(value.(vector.Decimal))
	default: // these are stored as they lie in memory
		return must(binary.Append(nil, le, value))
	}
}

func (s *storage) integer(n int64) []byte { return le.AppendUint64(nil, uint64(n))[:s.width] }

func (s *storage) timestamp(t time.Time) []byte {
	if s.physical == physicalInt96 {
		days, clock := splitDay(t)
		return le.AppendUint32(le.AppendUint64(nil, uint64(clock)), uint32(days+unixEpochInJDN))
	}
	unit := int64(s.typ.Unit)
	return s.integer(t.Unix()*(int64(time.Second)/unit) + int64(t.Nanosecond())/unit)
}

func splitDay(t time.Time) (days int64, clock time.Duration) {
	midnight := t.Truncate(secondsPerDay * time.Second)
	return midnight.Unix() / secondsPerDay, t.Sub(midnight)
}

func (s *storage) decimal(d vector.Decimal) []byte {
	if d.Scale != s.typ.Scale {
		panic(fmt.Sprintf("testfile: %v does not have the scale of %v", d, s.typ))
	}
	n := d.Unscaled.Big()
	switch s.physical {
	case physicalFixed:
		return twosComplement(n, s.width)
	case physicalBytes:
		return twosComplement(n, signedSize(n))
	default:
		return s.integer(n.Int64())
	}
}

// twosComplement returns n in size bytes, most significant first.
func twosComplement(n *big.Int, size int) []byte {
	if n.Sign() < 0 {
		n = new(big.Int).Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return n.FillBytes(make([]byte, size))
}

// signedSize returns the fewest bytes that hold n and its sign.
func signedSize(n *big.Int) int {
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen()/8 + 1
}

func largestUnscaled(precision int) *big.Int {
	n := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(precision)), nil)
	return n.Sub(n, big.NewInt(1))
}
