package adapt

import (
	"math"
	"math/bits"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/vector"
)

// A step is one pass of a conversion. Arithmetic steps map zero to zero, and null slots hold zero, so they can ignore the
// null bitmap.
type step struct {
	width int // of a result, in bytes
	// apply fills dst from as many values of src. It returns the first slot whose result does not fit, or allFit.
	apply func(dst, src []byte) int
}

const (
	allFit   = -1
	wordSize = 8
)

func typed[From, To any](apply func(dst []To, src []From) int) step {
	return step{mem.SizeOf[To](), func(dst, src []byte) int { return apply(mem.Cast[To](dst), mem.Cast[From](src)) }}
}

type narrowInteger interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32
}

var widenInt32 = typed(func(dst []int64, src []int32) int {
	kernel.Widen(dst, src)
	return allFit
})

// cast is for values that always fit.
func cast[From narrowInteger | int64 | float32, To int64 | float32 | float64]() step {
	return typed(func(dst []To, src []From) int {
		for i, value := range src[:len(dst)] {
			dst[i] = To(value)
		}
		return allFit
	})
}

var widenFloat16 = typed(func(dst []float32, src []vector.Float16) int {
	for i, value := range src[:len(dst)] {
		dst[i] = value.Float32()
	}
	return allFit
})

// exactFloat refuses an integer whose significant bits are more than a float64 has.
func exactFloat[From int64 | uint64]() step {
	const mantissaBits = 53
	return typed(func(dst []float64, src []From) int {
		for i, value := range src[:len(dst)] {
			magnitude := uint64(value)
			if value < 0 {
				magnitude = -magnitude
			}
			if bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) > mantissaBits {
				return i
			}
			dst[i] = float64(value)
		}
		return allFit
	})
}

// wholeFloat refuses a float that no int64 equals.
var wholeFloat = typed(func(dst []int64, src []float64) int {
	for i, value := range src[:len(dst)] {
		if value != math.Trunc(value) || value < math.MinInt64 || value >= -math.MinInt64 {
			return i
		}
		dst[i] = int64(value)
	}
	return allFit
})

func narrow[From int64 | uint64, To narrowInteger | int64]() step {
	return typed(func(dst []To, src []From) int {
		for i, value := range src[:len(dst)] {
			dst[i] = To(value)
			if From(dst[i]) != value || dst[i] < 0 != (value < 0) {
				return i
			}
		}
		return allFit
	})
}

// divide rounds towards negative infinity, so that timestamps before 1970 are truncated like later ones.
func divide(divisor int64) step {
	return typed(func(dst, src []int64) int {
		for i, value := range src[:len(dst)] {
			dst[i] = value/divisor + value%divisor>>63
		}
		return allFit
	})
}

// multiply scales two's complement integers of the given number of words by a positive factor.
func multiply(words int, factor int64) step {
	if words == 1 {
		least, most := math.MinInt64/factor, math.MaxInt64/factor
		return typed(func(dst, src []int64) int {
			for i, value := range src[:len(dst)] {
				if value < least || value > most {
					return i
				}
				dst[i] = value * factor
			}
			return allFit
		})
	}
	return step{words * wordSize, func(dstBytes, srcBytes []byte) int {
		dst, src := mem.Cast[uint64](dstBytes), mem.Cast[uint64](srcBytes)
		for at := 0; at < len(dst); at += words {
			var carry uint64
			for i := at; i < at+words; i++ {
				high, low := bits.Mul64(src[i], uint64(factor))
				dst[i], carry = bits.Add64(low, carry, 0)
				carry += high
			}
			// The left side is the next word of the signed product. If the product fits, that is just its sign extension.
			last := at + words - 1
			if carry-signWord(src[last])&uint64(factor) != signWord(dst[last]) {
				return at / words
			}
		}
		return allFit
	}}
}

// resize changes the number of words in integers, and whether they have a sign.
func resize(fromWords int, fromSigned bool, toWords int, toSigned bool) step {
	return step{toWords * wordSize, func(dstBytes, srcBytes []byte) int {
		dst, src := mem.Cast[uint64](dstBytes), mem.Cast[uint64](srcBytes)
		for slot := 0; len(dst) > 0; slot++ {
			var sign uint64
			if fromSigned {
				sign = signWord(src[fromWords-1])
			}
			for i := range max(fromWords, toWords) {
				switch {
				case i >= fromWords:
					dst[i] = sign
				case i < toWords:
					dst[i] = src[i]
				case src[i] != sign:
					return slot
				}
			}
			if sign != 0 && !toSigned {
				return slot
			}
			dst, src = dst[toWords:], src[fromWords:]
		}
		return allFit
	}}
}

func signWord(top uint64) uint64 { return uint64(int64(top) >> 63) }

// spansOf makes spans that point at fixed-length binary values, without copying them.
func spansOf(size int) step {
	return typed(func(dst []decode.Span, _ []byte) int {
		if len(dst) > column.MaxBytes/size {
			return column.MaxBytes / size
		}
		for i := range dst {
			dst[i] = decode.Span{Offset: uint32(i * size), Length: uint32(size)}
		}
		return allFit
	})
}
