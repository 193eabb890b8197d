package aggregate

import "math"

const (
	numBins = 512
	// NumBuckets is the most buckets in the histogram of a [Summary].
	NumBuckets = 10
)

// A histogram counts finite numbers in one pass, without knowing their range. Bin k holds those from k*2^shift
// up to (k+1)*2^shift, and shift is the least with which the range fits. So bins merge exactly when the range grows.
type histogram struct {
	least, greatest float64
	shift           int
	first           int64   // the bin that counts starts with
	counts          []int64 // nil until there is a number
}

// cover widens the range to hold the numbers from least to greatest.
func (h *histogram) cover(least, greatest float64) {
	old := *h
	if old.counts != nil {
		least, greatest = min(least, old.least), max(greatest, old.greatest)
	}
	// Bins finer than a float's last digit would have numbers that overflow.
	_, magnitude := math.Frexp(max(-least, greatest, math.SmallestNonzeroFloat64))
	_, span := math.Frexp(max(greatest/2-least/2, math.SmallestNonzeroFloat64))
	h.least, h.greatest, h.shift = least, greatest, max(magnitude-mantissaBits-1, span-10, -1022)
	for h.binOf(greatest)-h.binOf(least) >= numBins {
		h.shift++
	}
	if h.first = h.binOf(least); old.counts == nil || h.shift != old.shift || h.first != old.first {
		h.counts = make([]int64, numBins)
		h.addBins(&old)
	}
}

func (h *histogram) binOf(x float64) int64 { return binOf(x, math.Ldexp(1, -h.shift)) }

func binOf(x, scale float64) int64 {
	bin := int64(math.Floor(x * scale))
	if bin == 0 && x < 0 { // the product was too small for a float
		return -1
	}
	return bin
}

// addBins adds the counts of a histogram whose range h covers.
func (h *histogram) addBins(finer *histogram) {
	for i, n := range finer.counts {
		if n > 0 {
			h.counts[(finer.first+int64(i))>>(h.shift-finer.shift)-h.first] += n
		}
	}
}

// add counts each number as often as its weight says. Those outside the range, as NaN is, are left out.
func (h *histogram) add(numbers []float64, weights []int64) {
	if h.counts == nil {
		return
	}
	scale, counts, first, least, greatest := math.Ldexp(1, -h.shift), h.counts, h.first, h.least, h.greatest
	for i, x := range numbers {
		if x >= least && x <= greatest {
			counts[binOf(x, scale)-first] += weights[i]
		}
	}
}

func (h *histogram) merge(other *histogram) {
	if other.counts != nil {
		h.cover(other.least, other.greatest)
		h.addBins(other)
	}
}

// buckets regroups the bins into equal parts of the range. For whole numbers, each part is a whole number wide.
func (h *histogram) buckets(areWhole bool) []int64 {
	if h.counts == nil {
		return nil
	}
	// Lengths are in bins, where they cannot overflow.
	least, greatest := math.Ldexp(h.least, -h.shift), math.Ldexp(h.greatest, -h.shift)
	n, width := NumBuckets, (greatest-least)/NumBuckets
	switch {
	case least == greatest:
		n, width = 1, 1
	case areWhole:
		span := h.greatest - h.least + 1
		width = math.Ceil(span / NumBuckets)
		n, width = min(n, int(math.Ceil(span/width))), math.Ldexp(width, -h.shift)
	}
	buckets := make([]int64, n)
	for i, count := range h.counts {
		start := max(0, float64(h.first+int64(i))-least)
		buckets[int(min(start/width, float64(n-1)))] += count
	}
	return buckets
}
