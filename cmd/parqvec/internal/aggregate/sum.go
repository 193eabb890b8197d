package aggregate

import (
	"math"
	"math/big"
	"math/bits"
)

// A uint128 holds the sum of up to 2^64 words.
type uint128 struct{ low, high uint64 }

func (s uint128) plus(low, high uint64) uint128 {
	low, carry := bits.Add64(s.low, low, 0)
	return uint128{low, s.high + high + carry}
}

func (s uint128) plusProduct(word uint64, times int64) uint128 {
	high, low := bits.Mul64(word, uint64(times))
	return s.plus(low, high)
}

// shifted returns s * 2^shift.
func (s uint128) shifted(shift int) *big.Int {
	n := new(big.Int).SetUint64(s.high)
	n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(s.low))
	return n.Lsh(n, uint(shift))
}

// An exactSum is a sum in parts, each of which counts in a power of two of its own. Nothing is rounded, and nothing overflows.
// Integers have a part for each of their words. Floats have one for each sign and each eight exponents.
type exactSum []uint128

const (
	numFloatParts = 512
	mantissaBits  = 52
	leastExponent = -1075 // what the last bit of a mantissa is worth, before the stored exponent is added
)

// addFloat adds a finite x that many times.
func (s exactSum) addFloat(x float64, times int64) {
	word := math.Float64bits(x)
	mantissa, exponent := word&(1<<mantissaBits-1), word>>mantissaBits&0x7ff
	if exponent == 0 {
		exponent = 1 // a subnormal has no leading 1
	} else {
		mantissa |= 1 << mantissaBits
	}
	part := &s[word>>(mantissaBits+3)]
	*part = part.plusProduct(mantissa<<(exponent&7), times)
}

func (s exactSum) merge(other exactSum) {
	for i, part := range other {
		s[i] = s[i].plus(part.low, part.high)
	}
}

func (s exactSum) ofIntegers() *big.Int {
	total := new(big.Int)
	for i, part := range s {
		total.Add(total, part.shifted(64*i))
	}
	return total
}

func (s exactSum) ofFloats() *big.Rat {
	total := new(big.Int)
	for i, part := range s {
		switch {
		case part == uint128{}:
		case i < numFloatParts/2:
			total.Add(total, part.shifted(8*i))
		default:
			total.Sub(total, part.shifted(8*(i-numFloatParts/2)))
		}
	}
	return new(big.Rat).SetFrac(total, new(big.Int).Lsh(big.NewInt(1), -leastExponent))
}
