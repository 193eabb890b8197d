package eval

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// An INT96 timestamp, held as microseconds plus nanoseconds, uses both kinds of key. The int64
// keys compare the microseconds, at the speed of any other timestamp. The string keys are
// exact, and are used only for values within a microsecond of a literal.

const nanosKeySize = 10

// appendNanosKey appends a timestamp's string key. nanos may be negative.
func appendNanosKey(dst []byte, micros int64, nanos int16) []byte {
	if nanos < 0 {
		micros, nanos = micros-1, nanos+1000
	}
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64(dst, uint64(micros)^1<<63), uint16(nanos))
}

// placeNanos is [domain.place] for the string keys.
func placeNanos(instant time.Time) (atLeast, above set[string]) {
	ticks := ticksOf(instant, time.Microsecond)
	micros := new(big.Int).Div(ticks.Num(), ticks.Denom())
	if !micros.IsInt64() {
		all := constantKeys(micros.Sign() < 0).texts
		return all, all
	}
	key := string(appendNanosKey(nil, micros.Int64(), int16(instant.Nanosecond()%1000)))
	return textsFrom(key).texts, textsFrom(key + "\x00").texts
}

func (t *Test) hasNanosKeys() bool { return t.domain.hasNanos && len(t.keys.texts.cuts) > 0 }

func (t *Test) nanosMatcher() matcher {
	d, exact := t.domain, t.keys.texts
	var near tally[int64]
	for _, cut := range exact.cuts {
		micros := int64(binary.BigEndian.Uint64([]byte(cut)) ^ 1<<63)
		near.add(d.intsFrom(max(micros, math.MinInt64+1) - 1).ints.until(d.wholesAbove(big.NewInt(min(micros, math.MaxInt64-1) + 1)).ints))
	}
	matchWhole, matchNear := rangeMatcher(d, d.bitRanges(t.keys.ints)), rangeMatcher(d, d.bitRanges(near.join(true)))
	return func(dst []uint64, data *column.Data) error {
		if err := matchWhole(dst, data); err != nil || len(data.Nanos) == 0 {
			return err
		}
		nearLiteral, key := mem.Get[uint64](len(dst)), mem.Get[byte](nanosKeySize)
		defer mem.Put(&nearLiteral)
		defer mem.Put(&key)
		clear(nearLiteral)
		err := matchNear(nearLiteral, data)
		micros := mem.Cast[int64](data.Values)
		for i, word := range nearLiteral {
			for dst[i] &^= word; word != 0; word &= word - 1 {
				slot := i<<6 + bits.TrailingZeros64(word)
				key = appendNanosKey(key[:0], micros[slot], data.Nanos[slot])
				dst[i] |= bit(exact.contains(mem.String(key))) << (slot & 63)
			}
		}
		return err
	}
}
