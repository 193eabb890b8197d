package iceberg

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// A pruner rules out manifests by their partitions, and files by their partitions and bounds. It serves one goroutine.
type pruner struct {
	*lake.Pruner
	buckets map[bucketKey][]int64 // those of a test's values, in order; nil if they are unknown
}

type bucketKey struct {
	test       *eval.Test
	numBuckets int64
}

func (c *columns) newPruner(where *filter.Predicate) (*pruner, error) {
	p, err := lake.NewPruner(where, c.schema)
	return &pruner{p, map[bucketKey][]int64{}}, err
}

// A span is the values that one partition field has in some files. The bounds are nil if they are unknown.
type span struct {
	lower, upper           []byte
	noNull, noNaN, allNull bool
}

func (p *pruner) keepsManifest(m *manifest, s *spec) bool {
	if s == nil || m.isUnlisted || len(m.Partitions) != len(s.fields) {
		return true
	}
	return p.Possible(func(t *eval.Test) bool {
		return p.partitionsAllow(t, s, func(field int) (values span) {
			summary := &m.Partitions[field]
			values.noNull, values.noNaN = summary.HasNull != nil && !*summary.HasNull, summary.HasNaN != nil && !*summary.HasNaN
			if summary.Lower != nil && summary.Upper != nil {
				values.lower, values.upper = append([]byte{}, *summary.Lower...), append([]byte{}, *summary.Upper...)
			}
			return values
		})
	})
}

// keepsFile tests a delete file by its partition alone: it may matter to any data file that is kept there.
func (p *pruner) keepsFile(s *spec, partition [][]byte, r *entryRecord) bool {
	return p.Possible(func(t *eval.Test) bool {
		return p.partitionsAllow(t, s, func(field int) span {
			value := partition[field]
			return span{lower: value, upper: value, noNull: value != nil, allNull: value == nil}
		}) && (r.File.Content != contentData || p.boundsAllow(t, &r.File.metrics))
	})
}

func (p *pruner) partitionsAllow(t *eval.Test, s *spec, spanOf func(field int) span) bool {
	column := p.Inputs()[t.Input].Field
	for i := range s.fields {
		f := &s.fields[i]
		if f.transform == opaque || f.sourceID != column.ID || !isPrimitive(&column.Type) {
			continue
		}
		values := spanOf(i)
		r := lake.Range{NoNull: values.noNull, NoNaN: values.noNaN, AllNull: values.allNull}
		if values.lower != nil {
			f.bound(&r, &column.Type, values.lower, values.upper)
		}
		if !p.Allows(t, &r) {
			return false
		}
		if f.transform == bucket && (r.NoNull || !t.MatchesNull) && !p.bucketsAllow(t, f, values) {
			return false
		}
	}
	return true
}

// bucketsAllow reports whether one of the values that pass a test lies in a span of buckets.
func (p *pruner) bucketsAllow(t *eval.Test, f *specField, values span) bool {
	key := bucketKey{t, f.parameter}
	buckets, isKnown := p.buckets[key]
	if !isKnown {
		for _, point := range t.Points() {
			buckets = f.appendBuckets(buckets, point, &p.Inputs()[t.Input].Field.Type)
		}
		slices.Sort(buckets)
		p.buckets[key] = buckets
	}
	first, hasFirst := decodeInt(values.lower)
	last, hasLast := decodeInt(values.upper)
	if buckets == nil || !hasFirst || !hasLast {
		return true
	}
	at, _ := slices.BinarySearch(buckets, first)
	return at < len(buckets) && buckets[at] <= last
}

func (p *pruner) boundsAllow(t *eval.Test, m *metrics) bool {
	input := p.Inputs()[t.Input]
	id, r := input.Field.ID, lake.Range{}
	if !isPrimitive(&input.Field.Type) {
		return true
	}
	lower, hasLower := valueOf(m.Lower, id)
	upper, hasUpper := valueOf(m.Upper, id)
	if hasLower && hasUpper {
		setBounds(&r, &input.Field.Type, lower, upper)
	}
	if numNaNs, ok := valueOf(m.NaNCounts, id); ok {
		r.NoNaN = numNaNs == 0
	}
	// Writers miss the nulls that a field has from its struct.
	if numNulls, ok := valueOf(m.NullCounts, id); ok && len(input.Path) == 1 {
		numValues, _ := valueOf(m.ValueCounts, id)
		r.NoNull, r.AllNull = numNulls == 0, numNulls > 0 && numNulls == numValues
	}
	return p.Allows(t, &r)
}
