package scanexec

import (
	"iter"
	"sync/atomic"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Metric is a measure of an operator's work so far. Times are in milliseconds, and sizes in bytes.
type Metric struct {
	Key, Label string
	Value      int64
}

type counter struct {
	key, label string
	unit       int64
	atomic.Int64
}

// AddMetric adds a metric to the operator, and returns its counter. Call it before the operator runs.
func (op *Operator) AddMetric(key, label string) *atomic.Int64 { return op.addCounter(key, label, 1) }

// addTimer is AddMetric for nanoseconds that show as milliseconds.
func (op *Operator) addTimer(key, label string) *atomic.Int64 {
	return op.addCounter(key, label, int64(time.Millisecond))
}

func (op *Operator) addCounter(key, label string, unit int64) *atomic.Int64 {
	c := &counter{key: key, label: label, unit: unit}
	op.counters = append(op.counters, c)
	return &c.Int64
}

func (op *Operator) addOutputRows() *atomic.Int64 {
	return op.AddMetric("numOutputRows", "number of output rows")
}

// Metrics returns the operator's metrics, which have Spark's keys and labels.
func (op *Operator) Metrics() (metrics []Metric) {
	for _, c := range op.counters {
		if c.key != scanTimeKey || op.givesBatches() {
			metrics = append(metrics, Metric{c.key, c.label, c.Load() / c.unit})
		}
	}
	return metrics
}

// scanTimeKey names the one metric that only the columnar path has.
const scanTimeKey = "scanTime"

// counted adds the weight of each item to total, before yielding the item.
func counted[T any](seq iter.Seq2[T, error], total *atomic.Int64, weight func(T) int) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		seq(func(item T, err error) bool {
			if err == nil {
				total.Add(int64(weight(item)))
			}
			return yield(item, err)
		})
	}
}

func one[T any](T) int { return 1 }

func countingRows(seq batches, total *atomic.Int64) batches {
	return counted(seq, total, (*vector.Batch).NumRows)
}

// timed adds the time spent in fetching batches to total.
func timed(seq batches, total *atomic.Int64) batches {
	return func(yield func(*vector.Batch, error) bool) {
		start := time.Now()
		seq(func(batch *vector.Batch, err error) bool {
			total.Add(int64(time.Since(start)))
			defer func() { start = time.Now() }()
			return yield(batch, err)
		})
		total.Add(int64(time.Since(start)))
	}
}

var readerMetrics = []struct {
	key, label string
	of         func(*reader.Stats) int64
}{
	{"rowGroupsRead", "row groups read", func(s *reader.Stats) int64 { return s.RowGroupsRead }},
	{"rowGroupsSkippedByStatistics", "row groups skipped by statistics", func(s *reader.Stats) int64 { return s.RowGroupsSkippedByStatistics }},
	{"rowGroupsSkippedByBloomFilters", "row groups skipped by Bloom filters", func(s *reader.Stats) int64 { return s.RowGroupsSkippedByBloomFilters }},
	{"rowGroupsSkippedByDictionaries", "row groups skipped by dictionaries", func(s *reader.Stats) int64 { return s.RowGroupsSkippedByDictionaries }},
	{"rowGroupsSkippedByPageIndex", "row groups skipped by the page index", func(s *reader.Stats) int64 { return s.RowGroupsSkippedByPageIndex }},
	{"pagesRead", "pages read", func(s *reader.Stats) int64 { return s.PagesRead }},
	{"pagesSkippedByPageIndex", "pages skipped by the page index", func(s *reader.Stats) int64 { return s.PagesSkippedByPageIndex }},
	{"pagesSkipped", "other pages skipped", func(s *reader.Stats) int64 { return s.PagesSkipped }},
	{"rowsDecoded", "rows decoded", func(s *reader.Stats) int64 { return s.RowsDecoded }},
	{"readCalls", "read calls", func(s *reader.Stats) int64 { return s.ReadCalls }},
	{"bytesRead", "bytes read", func(s *reader.Stats) int64 { return s.BytesRead }},
}

// addReaderMetrics returns a function that adds the counters of one file's scan.
func (op *Operator) addReaderMetrics() func(reader.Stats) {
	totals := make([]*atomic.Int64, len(readerMetrics))
	for i, m := range readerMetrics {
		totals[i] = op.AddMetric(m.key, m.label)
	}
	return func(stats reader.Stats) {
		for i, m := range readerMetrics {
			totals[i].Add(m.of(&stats))
		}
	}
}
