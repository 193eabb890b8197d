package testfile

import (
	"bytes"
	"cmp"
	"math"

	"github.com/parqvec/parqvec/vector"
)

// A summary is what statistics and the column index say of a page or a chunk.
type summary struct {
	hasBounds              bool
	min, max               []byte
	numValues, nulls, nans int64
}

func (s *storage) isFloat() bool {
	return s.physical == physicalFloat || s.physical == physicalDouble || s.typ.Kind == vector.KindFloat16
}

// isOrdered reports whether the specification gives the type an order, and so bounds.
func (s *storage) isOrdered() bool {
	return s.physical != physicalInt96 && s.typ.Kind != vector.KindInterval
}

// compare orders two physical values as their logical type does.
func (s *storage) compare(a, b []byte) int {
	switch kind := s.typ.Kind; {
	case s.isFloat():
		return cmp.Compare(float(a), float(b))
	case kind == vector.KindUint32 || kind == vector.KindUint64:
		// Extending the sign keeps the unsigned order.
		return cmp.Compare(uint64(signed(a)), uint64(signed(b)))
	case s.physical == physicalInt32 || s.physical == physicalInt64:
		return cmp.Compare(signed(a), signed(b))
	case kind == vector.KindDecimal:
		size := max(len(a), len(b)) + 1
		a, b = extendSign(a, size), extendSign(b, size)
		return cmp.Or(cmp.Compare(int8(a[0]), int8(b[0])), bytes.Compare(a, b))
	default:
		return bytes.Compare(a, b)
	}
}

func extendSign(bigEndian []byte, size int) []byte {
	var sign byte
	if len(bigEndian) > 0 {
		sign = byte(int8(bigEndian[0]) >> 7)
	}
	return append(bytes.Repeat([]byte{sign}, size-len(bigEndian)), bigEndian...)
}

func float(value []byte) float64 {
	switch len(value) {
	case 2:
		return float64(vector.Float16(le.Uint16(value)).Float32())
	case 4:
		return float64(math.Float32frombits(le.Uint32(value)))
	default:
		return math.Float64frombits(le.Uint64(value))
	}
}

func (s *storage) summarize(content segment) summary {
	sum := summary{numValues: int64(content.len()), nulls: int64(content.numNulls())}
	if !s.isOrdered() {
		return sum
	}
	for i := range content.values.len() {
		if value := content.values.at(i); s.isFloat() && math.IsNaN(float(value)) {
			sum.nans++
		} else {
			s.widen(&sum, value, value)
		}
	}
	// A bound of zero must cover both -0 and +0.
	if s.isFloat() && sum.hasBounds {
		if float(sum.min) == 0 {
			sum.min = append(make([]byte, s.width-1), 0x80)
		}
		if float(sum.max) == 0 {
			sum.max = make([]byte, s.width)
		}
	}
	return sum
}

func (s *storage) merge(pages []summary) (sum summary) {
	for _, page := range pages {
		sum.numValues += page.numValues
		sum.nulls += page.nulls
		sum.nans += page.nans
		if page.hasBounds {
			s.widen(&sum, page.min, page.max)
		}
	}
	return sum
}

func (s *storage) widen(sum *summary, low, high []byte) {
	if !sum.hasBounds || s.compare(low, sum.min) < 0 {
		sum.min = low
	}
	if !sum.hasBounds || s.compare(high, sum.max) > 0 {
		sum.max = high
	}
	sum.hasBounds = true
}

// statistics returns the Statistics struct, or nil if the column is to have none.
func (l *leaf) statistics(sum summary) any {
	if !l.Statistics {
		return nil
	}
	stats := Struct{3: sum.nulls}
	if sum.hasBounds {
		stats[5], stats[6] = bytes.Clone(sum.max), bytes.Clone(sum.min) // a hook may write to them
		stats[7], stats[8] = true, true                                 // both are exact
	}
	if l.isFloat() {
		stats[9] = sum.nans
	}
	return stats
}
