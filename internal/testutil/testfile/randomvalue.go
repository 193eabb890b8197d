package testfile

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// A valueDrawer draws the values of one leaf.
type valueDrawer struct {
	rng *rand.Rand
	// spread is the share of a type's bits that the values use, so that columns
	// differ in the widths of their deltas.
	spread float64
	// extremes is the share of values that are a type's limits and oddities.
	extremes float64
}

func valueSource(rng *rand.Rand, t vector.Type) source {
	d := valueDrawer{rng, pick(rng, 1, rng.Float64(), rng.Float64()/4), pick(rng, 0, 0.02, 0.2)}
	return func() any { return d.value(&t) }
}

func (d valueDrawer) value(t *vector.Type) any {
	switch t.Kind {
	case vector.KindBool:
		return oneIn(d.rng, 2)
	case vector.KindInt8:
		return int8(d.integer(8))
	case vector.KindInt16:
		return int16(d.integer(16))
	case vector.KindInt32:
		return int32(d.integer(32))
	case vector.KindInt64:
		return d.integer(64)
	case vector.KindUint8:
		return uint8(d.integer(8))
	case vector.KindUint16:
		return uint16(d.integer(16))
	case vector.KindUint32:
		return uint32(d.integer(32))
	case vector.KindUint64:
		return uint64(d.integer(64))
	case vector.KindFloat16:
		return d.float16()
	case vector.KindFloat32:
		return float32(d.float(math.MaxFloat32, math.SmallestNonzeroFloat32))
	case vector.KindFloat64:
		return d.float(math.MaxFloat64, math.SmallestNonzeroFloat64)
	case vector.KindDecimal:
		return d.decimal(t)
	case vector.KindString:
		if t.Content == vector.ContentJSON {
			return `{"n":` + strconv.FormatInt(d.integer(32), 10) + "}"
		}
		return d.text()
	case vector.KindBinary:
		return d.bytes(d.length())
	case vector.KindFixedBinary:
		return d.bytes(t.Size)
	case vector.KindUUID:
		return [16]byte(d.bytes(16))
	case vector.KindDate:
		return time.Unix(d.integer(32)*secondsPerDay, 0).UTC()
	case vector.KindTime:
		ticksPerDay := int64(secondsPerDay * time.Second / t.Unit)
		return time.Duration((d.integer(48)%ticksPerDay+ticksPerDay)%ticksPerDay) * t.Unit
	case vector.KindTimestamp:
		ticks, perSecond := d.integer(64), int64(time.Second/t.Unit)
		return time.Unix(ticks/perSecond, ticks%perSecond*int64(t.Unit)).UTC()
	default:
		return vector.Interval{Months: uint32(d.integer(32)), Days: uint32(d.integer(32)), Millis: uint32(d.integer(32))}
	}
}

func (d valueDrawer) isExtreme() bool { return d.rng.Float64() < d.extremes }

// integer draws a signed number. Its -1 is the limit of an unsigned type.
func (d valueDrawer) integer(bits int) int64 {
	if d.isExtreme() {
		return pick[int64](d.rng, math.MinInt64, math.MaxInt64, -1, 0) >> (64 - bits)
	}
	return int64(d.rng.Uint64()) >> (63 - int(d.spread*float64(bits-1)))
}

func (d valueDrawer) float(largest, smallest float64) float64 {
	if d.isExtreme() {
		return math.Copysign(pick(d.rng, 0, math.NaN(), math.Inf(1), largest, smallest), pick(d.rng, 1.0, -1))
	}
	return float64(d.integer(56)) / pick(d.rng, 1.0, 100)
}

func (d valueDrawer) float16() vector.Float16 {
	const sign, infinity, nan = 0x8000, 0x7c00, 0x7e00
	magnitude := d.rng.IntN(infinity)
	if d.isExtreme() {
		magnitude = pick(d.rng, 0, nan, infinity, infinity-1, 1)
	}
	return vector.Float16(magnitude | pick(d.rng, 0, sign))
}

func (d valueDrawer) decimal(t *vector.Type) vector.Decimal {
	n := largestUnscaled(t.Precision)
	if d.isExtreme() {
		n = pick(d.rng, n, new(big.Int))
	} else {
		limit := largestUnscaled(1 + int(d.spread*float64(t.Precision-1)))
		n.Mod(n.SetBytes(d.bytes(32)), limit)
	}
	if oneIn(d.rng, 2) {
		n.Neg(n)
	}
	return vector.Decimal{Unscaled: must(vector.ParseDecimal(n.String())).Unscaled, Scale: t.Scale}
}

func (d valueDrawer) length() int {
	if d.isExtreme() {
		return pick(d.rng, 0, 0, d.rng.IntN(300))
	}
	return d.rng.IntN(2 + int(d.spread*20))
}

// text draws valid UTF-8 from few pieces, so that values share prefixes and match patterns.
func (d valueDrawer) text() string {
	var text strings.Builder
	for range d.length() {
		text.WriteString(pick(d.rng, "a", "a", "b", "c", "ab", "Z", "0", " ", "%", "_", "'", `\`, "\x00", "é", "語", "🙂"))
	}
	return text.String()
}

func (d valueDrawer) bytes(n int) []byte {
	data := make([]byte, n)
	if d.isExtreme() {
		return append(data[:0], strings.Repeat(pick(d.rng, "\x00", "\xff"), n)...)
	}
	for i := range data {
		data[i] = byte(d.rng.Uint32())
	}
	return data
}
