package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"time"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// decodeInt reads a little-endian integer of 4 or 8 bytes. A bound keeps the size that its column had when it was written.
func decodeInt(stored []byte) (n int64, ok bool) {
	switch len(stored) {
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(stored))), true
	case 8:
		return int64(binary.LittleEndian.Uint64(stored)), true
	default:
		return 0, false
	}
}

// decodeValue reads Iceberg's binary form of a single value, into that of vector.Vector.Value. It returns nil if the bytes are no such value.
func decodeValue(stored []byte, t *vector.Type) any {
	n, isInt := decodeInt(stored)
	switch kind := t.Kind; {
	case kind == vector.KindBool && len(stored) == 1:
		return stored[0] != 0
	case kind == vector.KindInt32 && isInt && n == int64(int32(n)):
		return int32(n)
	case kind == vector.KindInt64 && isInt:
		return n
	case (kind == vector.KindFloat32 || kind == vector.KindFloat64) && isInt:
		return decodeFloat(stored, kind)
	case kind == vector.KindDate && isInt && n == int64(int32(n)), kind == vector.KindTimestamp && len(stored) == 4:
		return time.Unix(n*scalar.SecondsPerDay, 0).UTC()
	case kind == vector.KindTimestamp && isInt:
		return scalar.TimeOfTicks(n, t.Unit)
	case kind == vector.KindTime && isInt && n >= 0 && n <= scalar.Day.Microseconds():
		return time.Duration(n) * time.Microsecond
	case kind == vector.KindDecimal && len(stored) > 0 && len(stored) <= maxDecimalBytes:
		return decimalOf(decodeUnscaled(stored), t)
	case kind == vector.KindString:
		return string(stored)
	case kind == vector.KindBinary, kind == vector.KindFixedBinary && len(stored) == t.Size:
		return stored
	case kind == vector.KindUUID && len(stored) == 16:
		return [16]byte(stored)
	default:
		return nil
	}
}

func decodeFloat(stored []byte, kind vector.Kind) any {
	var x float64
	if len(stored) == 4 {
		x = float64(math.Float32frombits(binary.LittleEndian.Uint32(stored)))
	} else {
		x = math.Float64frombits(binary.LittleEndian.Uint64(stored))
	}
	if kind == vector.KindFloat32 {
		return float32(x)
	}
	return x
}

const maxDecimalBytes = 32

// decodeUnscaled reads big-endian two's complement.
func decodeUnscaled(stored []byte) *big.Int {
	n := new(big.Int).SetBytes(stored)
	if stored[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	return n
}

func decimalOf(unscaled *big.Int, t *vector.Type) any {
	if unscaled.IsInt64() {
		return vector.NewDecimal(unscaled.Int64(), t.Scale)
	}
	d, err := vector.ParseDecimal(unscaled.String())
	if err != nil {
		return nil
	}
	d.Scale = t.Scale
	return d
}

// shortest cuts the bytes that only repeat the sign off a number in big-endian two's complement.
func shortest(number []byte) []byte {
	for len(number) > 1 && (number[0] == 0 && number[1] < 0x80 || number[0] == 0xFF && number[1] >= 0x80) {
		number = number[1:]
	}
	return number
}

// partitionText returns the text from which listing.ParseValue gives a stored value back. It reports
// false for bytes that are not text, since a split must be.
func partitionText(stored []byte, t *vector.Type) (text string, ok bool) {
	switch value := decodeValue(stored, t).(type) {
	case nil:
		return "", false
	case time.Time:
		if t.Kind == vector.KindDate {
			return scalar.FormatDate(value), true
		}
		return scalar.FormatInstant(value), true
	case time.Duration:
		return scalar.FormatClock(value), true
	case string:
		return value, utf8.ValidString(value)
	case []byte:
		return string(value), utf8.Valid(value)
	case [16]byte:
		return fmt.Sprintf("%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:]), true
	default:
		return fmt.Sprint(value), true
	}
}
