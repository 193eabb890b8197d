package aggregate

import (
	"math"
	"math/big"
	"strings"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

// A Summary is the statistics of one column, or of a part of a nested one. Those that do not apply are zero.
type Summary struct {
	Column string // as in address.city or tags[]
	Type   vector.Type

	Count, Nulls int64 // of the slots that have a value, and of the others
	NaNs         int64 // they are in Count and Distinct, and in nothing else

	Distinct        *int64
	IsDistinctExact bool

	Min, Max, Mean, Sum string  // as JSON
	Histogram           []int64 // the finite values in equal parts of their range
}

func (v *valueStats) describe(s *Summary) {
	distinct, isExact := v.distinct.count()
	s.Distinct, s.IsDistinctExact, s.NaNs = new(min(distinct, s.Count)), isExact, v.nans
	if v.least.Len == 0 {
		return
	}
	s.Min, s.Max, s.Histogram = jsonOf(v.t, v.least), jsonOf(v.t, v.greatest), v.histogram.buckets(classOf(v.t) != float)
	if classOf(v.t) == float {
		s.Sum, s.Mean = v.floatSumAndMean(s.Count - s.NaNs)
	} else if v.sum != nil {
		s.Sum, s.Mean = v.integerSumAndMean(s.Count)
	}
}

func (v *valueStats) floatSumAndMean(n int64) (sum, mean string) {
	least, greatest := floatOf(v.least.Slot(0)), floatOf(v.greatest.Slot(0))
	if math.IsInf(least, 0) || math.IsInf(greatest, 0) {
		sum = render.Scalar(float64Type, least+greatest)
		return sum, sum
	}
	total := v.sum.ofFloats()
	return nearestFloat(total), nearestFloat(new(big.Rat).Quo(total, big.NewRat(n, 1)))
}

func (v *valueStats) integerSumAndMean(n int64) (sum, mean string) {
	total, count := v.sum.ofIntegers(), big.NewInt(n)
	total.Sub(total, uint128{}.plusProduct(v.bias(), n).shifted(64*(len(v.sum)-1)))
	if k := v.t.Kind; k == vector.KindDate || k == vector.KindTime || k == vector.KindTimestamp || k == vector.KindDuration {
		ticks := column.NewLike(v.least)
		ticks.AppendFixed(mem.Bytes([]int64{total.Div(total, count).Int64()})[:ticks.Width])
		return "", jsonOf(v.t, ticks)
	}
	scaled := new(big.Rat).SetFrac(total, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.t.Scale)), nil))
	return scaled.FloatString(v.t.Scale), nearestFloat(new(big.Rat).Quo(scaled, big.NewRat(n, 1)))
}

var float64Type = vector.Type{Kind: vector.KindFloat64}

// nearestFloat prints x with the digits of a float64, even if it is too large for one.
func nearestFloat(x *big.Rat) string {
	if nearest, _ := x.Float64(); !math.IsInf(nearest, 0) {
		return render.Scalar(float64Type, nearest)
	}
	return new(big.Float).SetPrec(mantissaBits+1).SetRat(x).Text('g', -1)
}

// jsonOf prints the one slot of d as cat does.
func jsonOf(t *vector.Type, d *column.Data) string {
	dropNegativeZeros(t, d)
	var text strings.Builder
	values, err := render.NewValues(batchdata.View(schemaOf(t), &column.Batch{Rows: 1, Columns: []*column.Data{d}}).Column(0), &text)
	if err != nil {
		panic(err) // d was made for t
	}
	_ = values.Write(0) // a Builder takes any text
	return text.String()
}
