package eval

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// passingOrders says whether each operator passes a left value that is less, equal and greater.
var passingOrders = map[filter.Op][3]bool{
	filter.OpEq: {1: true}, filter.OpEqNullSafe: {1: true}, filter.OpNe: {true, false, true},
	filter.OpLt: {0: true}, filter.OpLe: {true, true, false}, filter.OpGt: {2: true}, filter.OpGe: {false, true, true},
}

// compareOperands tests one column against another.
func compareOperands(op filter.Op, negated bool, left, right operand) (condition, error) {
	compare := comparerOf(domainOf(left.field), domainOf(right.field))
	if compare == nil {
		return condition{}, fmt.Errorf("%v cannot be compared with %v", left.field.Type, right.field.Type)
	}
	passes := passingOrders[op]
	return condition{required: &node{}, evaluate: func(s *scope) ([]uint64, error) {
		a, err := left.view(s)
		if err != nil {
			return nil, err
		}
		b, err := right.view(s)
		if err != nil {
			return nil, err
		}
		result := s.newBits(s.n)
		for item := range s.n {
			if i, j := a.at(item), b.at(item); i != absent && j != absent {
				result[item>>6] |= bit(passes[1+compare(a.data, i, b.data, j)] != negated) << (item & 63)
			} else if op == filter.OpEqNullSafe && (i == j) != negated {
				setBit(result, item)
			}
		}
		return result, nil
	}}, nil
}

// A comparer returns -1, 0 or 1 for two values that are not null.
type comparer func(a *column.Data, i int, b *column.Data, j int) int

// family is equal for the kinds that can be compared.
func (d domain) family() vector.Kind {
	switch {
	case d.class == bytewise:
		return vector.KindBinary
	case d.kind == vector.KindDate:
		return vector.KindTimestamp
	case d.class == unordered, d.class == boolean, d.unit != 0:
		return d.kind
	default:
		return vector.KindDecimal
	}
}

// comparerOf returns nil for types that cannot be compared. A float and another number compare as doubles, as in Spark.
func comparerOf(x, y domain) comparer {
	switch {
	case x.holdsOnlyNulls || y.holdsOnlyNulls:
		return func(*column.Data, int, *column.Data, int) int { return 0 } // there are no values
	case x.family() != y.family() || x.class == unordered:
		return nil
	case x.class == bytewise:
		return func(a *column.Data, i int, b *column.Data, j int) int { return bytes.Compare(a.Slot(i), b.Slot(j)) }
	case x.class == float || y.class == float:
		return func(a *column.Data, i int, b *column.Data, j int) int {
			return -cmp.Compare(-x.floatAt(a, i), -y.floatAt(b, j)) // cmp.Compare puts NaN first
		}
	case x.class == y.class && x.class != wideDecimal && x.tick().Cmp(y.tick()) == 0 && !x.hasNanos && !y.hasNanos:
		return func(a *column.Data, i int, b *column.Data, j int) int {
			return cmp.Compare(x.keyAt(a, i), y.keyAt(b, j))
		}
	default:
		return exactComparer(x, y)
	}
}

// exactComparer compares whole numbers of different ticks. Doubles decide all but near ties.
func exactComparer(x, y domain) comparer {
	ratio := new(big.Rat).Quo(x.tick(), y.tick())
	roughly, _ := ratio.Float64()
	isSmall := x.class == signed && y.class == signed && ratio.Num().IsInt64() && ratio.Denom().IsInt64() && !x.hasNanos && !y.hasNanos
	up, down := ratio.Num().Uint64(), ratio.Denom().Uint64()
	return func(a *column.Data, i int, b *column.Data, j int) int {
		if isSmall {
			return compareProducts(x.keyAt(a, i), up, y.keyAt(b, j), down)
		}
		if x.class != wideDecimal && y.class != wideDecimal {
			// The margin covers rounding, and the nanoseconds of an INT96.
			if p, q := x.ticksAt(a, i)*roughly, y.ticksAt(b, j); math.Abs(p-q) > 1e-12*math.Abs(q)+2*(1+roughly) {
				return cmp.Compare(p, q)
			}
		}
		return x.exactAt(a, i).Cmp(y.exactAt(b, j))
	}
}

// compareProducts compares a*m with b*n in 128 bits.
func compareProducts(a int64, m uint64, b int64, n uint64) int {
	aHigh, aLow := bits.Mul64(uint64(a), m)
	bHigh, bLow := bits.Mul64(uint64(b), n)
	aHigh, bHigh = aHigh-uint64(a>>63)&m, bHigh-uint64(b>>63)&n
	return cmp.Or(cmp.Compare(int64(aHigh), int64(bHigh)), cmp.Compare(aLow, bLow))
}

// tick returns the value of a stored 1. That of a time is in nanoseconds.
func (d domain) tick() *big.Rat {
	switch {
	case d.kind == vector.KindDate:
		return big.NewRat(int64(scalar.Day), 1)
	case d.unit != 0:
		return big.NewRat(int64(d.unit/time.Nanosecond), 1)
	default:
		return new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(d.scale)), nil))
	}
}

// ticksAt rounds a stored whole number of up to 64 bits.
func (d domain) ticksAt(data *column.Data, i int) float64 {
	if d.class == unsigned {
		return float64(uint64(d.keyAt(data, i)) ^ 1<<63)
	}
	return float64(d.keyAt(data, i))
}

func (d domain) floatAt(data *column.Data, i int) float64 {
	const maxExactScale, maxExactTicks = 22, 1 << 53
	switch slot := data.Slot(i); {
	case d.kind == vector.KindFloat64:
		return math.Float64frombits(binary.LittleEndian.Uint64(slot))
	case d.kind == vector.KindFloat32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(slot)))
	case d.kind == vector.KindFloat16:
		return float64(vector.Float16(binary.LittleEndian.Uint16(slot)).Float32())
	case d.class != wideDecimal && (d.scale == 0 || d.scale <= maxExactScale && math.Abs(d.ticksAt(data, i)) < maxExactTicks):
		return d.ticksAt(data, i) / math.Pow10(d.scale)
	default:
		nearest, _ := d.exactAt(data, i).Float64()
		return nearest
	}
}

// exactAt returns a value that is stored as a whole number.
func (d domain) exactAt(data *column.Data, i int) *big.Rat {
	if data.Indexed {
		data, i = data.Dictionary, int(data.Indices()[i])
	}
	digits := slices.Clone(data.Slot(i))
	slices.Reverse(digits)
	ticks := new(big.Int).SetBytes(digits)
	if d.class != unsigned && digits[0] >= 0x80 {
		ticks.Sub(ticks, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	value := new(big.Rat).Mul(new(big.Rat).SetInt(ticks), d.tick())
	if len(data.Nanos) > 0 {
		value.Add(value, big.NewRat(int64(data.Nanos[i]), 1))
	}
	return value
}
