package scanexec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A fileScan is a query of a table of Parquet files, with the files that it has to read.
type fileScan struct {
	relation                      *parquetRelation
	data                          []vector.Field // those of the output that are read from the files
	partitionFilters, dataFilters []*filter.Predicate

	template    Split // what all splits share: everything but Pieces
	splits      []Split
	files       []dataset.File
	listingTime time.Duration

	choice *choice // nil unless the scan applies the query's

	addStats func(reader.Stats) // nil unless an operator counts them
}

// fewRows is the largest limit for which decoding on one thread is faster than starting and stopping workers.
const fewRows = 20_000

// NewScan lists the files that survive partition pruning, and packs them into splits. Each split is one partition of the scan.
func (r *parquetRelation) NewScan(ctx context.Context, q Query) (Scan, error) {
	s := &fileScan{relation: r}
	s.chooseColumns(q)
	if err := s.chooseFiles(ctx, q.Filter); err != nil {
		return Scan{}, err
	}
	planner, err := s.template.newPlanner()
	if err != nil {
		return Scan{}, err
	}
	if s.canApply(q.choice) {
		s.choice, q.mode = q.choice, runSequential
		if q.choice.kind == chooseRest {
			q.maxRows -= q.choice.n
		}
	}
	s.makeSplits(q)
	if s.choice != nil && len(s.splits) == 0 { // a row number is past the end even if there is no file
		s.splits = []Split{s.template}
	}
	progress.From(ctx).Expect(totalSize(s.files))

	files, threads := r.files.forNewRun(), q.settings.threads()
	if q.mode == runParallel {
		threads = parallel.Work{Threads: threads, Tasks: len(s.splits)}.ThreadsPerWorker()
	}
	stopsEarly := q.maxRows <= fewRows && len(s.dataFilters) == 0
	keys := s.template.newDeleteKeys(files.fs)
	run := func(ctx context.Context, partition int) batches {
		run := splitRun{
			Split: &s.splits[partition], files: files, planner: planner, deleteKeys: keys,
			threads: threads, stopsEarly: stopsEarly, addStats: s.addStats,
		}
		if s.choice != nil {
			return run.chosenBatches(ctx, s.choice)
		}
		return run.batches(ctx)
	}
	return Scan{Schema: s.template.Schema, Filtered: true, Partitions: len(s.splits), Batches: run, files: s}, nil
}

func (s *fileScan) isPartition(name string) bool {
	return slices.Contains(s.template.PartitionColumns, name)
}

// chooseColumns orders the output as Spark does: the data columns in use, all partition columns, and the metadata column
// if it is used.
func (s *fileScan) chooseColumns(q Query) {
	r, table := s.relation, s.relation.index.Table()
	s.template = Split{Options: r.files.options, ExactNames: r.exactNames}
	s.template.Options.BatchSize = int(min(q.settings.amount(batchSizeKey), math.MaxInt32))
	for _, field := range table.Partitions {
		s.template.PartitionColumns = append(s.template.PartitionColumns, field.Name)
	}
	var hidden []vector.Field
	for _, field := range q.Schema.Fields {
		if field.Name == r.metadata.Name {
			hidden, s.template.MetadataColumn = append(hidden, field), field.Name
		} else if !s.isPartition(field.Name) {
			s.data = append(s.data, field)
		}
	}
	s.template.Schema = &vector.Schema{Fields: slices.Concat(s.data, table.Partitions, hidden)}
	switch {
	case table.Unchecked:
		s.template.inference = &inference{Columns: commonColumns(table.Schema, s.template.Schema), AllColumns: q.selectsAll}
	case table.Inferred:
		s.template.inference = new(inference)
	}
}

// chooseFiles prunes the files by the whole filter, and keeps in the splits the conjuncts that must still be tested on rows.
func (s *fileScan) chooseFiles(ctx context.Context, where *filter.Predicate) (err error) {
	for _, conjunct := range rewrite.Conjuncts(where) {
		paths := rewrite.PathsOf(conjunct)
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(p tree.Path) bool { return !s.isPartition(p[0].Name) }) {
			s.partitionFilters = append(s.partitionFilters, conjunct)
		} else {
			s.dataFilters = append(s.dataFilters, conjunct)
		}
	}
	start := time.Now()
	s.template.Filter = where
	if s.files, err = s.relation.index.Files(ctx, s.template.coercedFilter()); err != nil {
		return err
	}
	s.listingTime = time.Since(start)
	// Pruning has applied the partition filters, unless a file's path lacks a key: that file may store the column.
	if len(s.partitionFilters) > 0 && !slices.ContainsFunc(s.files, func(file dataset.File) bool { return len(file.Partition.Missing) > 0 }) {
		s.template.Filter = allOf(s.dataFilters)
	}
	return s.template.check()
}

func (s *fileScan) makeSplits(q Query) {
	parallelism := q.settings.amount(minPartitionsKey)
	if parallelism == 0 {
		parallelism = int64(runtime.GOMAXPROCS(0))
	}
	packed := pack(s.files, q.settings.amount(maxPartitionBytesKey), q.settings.amount(openCostKey), parallelism)
	if q.mode == runSequential && len(packed) > 1 { // then one pool of workers serves all files
		packed = [][]Piece{slices.Concat(packed...)}
	}
	for _, pieces := range packed {
		split := s.template
		split.Pieces = pieces
		s.splits = append(s.splits, split)
	}
}

// Splits plans a frame over Parquet files into parts that can run anywhere, and
// that together give its rows in order. Each split applies the frame's limit by
// itself, so the caller must apply it once more to the whole.
//
// The frame must not have an offset, a filter after a limit, or a field of a struct as a column,
// or come from Take, Sample or Tail.
func (f *Frame) Splits(ctx context.Context) ([]Split, error) {
	if f.choice != nil {
		return nil, errors.New("a frame that takes rows by number, a sample or a tail has no splits")
	}
	if f.inner != nil || f.offset > 0 {
		return nil, errors.New("a frame with an offset, or with a filter after a limit or on reshaped columns, has no splits")
	}
	seen := map[string]bool{}
	for _, o := range f.outputs {
		if len(o.path) > 0 || seen[o.field.Name] {
			return nil, fmt.Errorf("a frame with the column %q, which is a field of a struct or stands twice, has no splits", o.field.Name)
		}
		seen[o.field.Name] = true
	}
	scan, err := f.newScan(ctx, f.session.currentSettings(), runByCaller, nil)
	if err != nil {
		return nil, err
	}
	if scan.files == nil {
		return nil, fmt.Errorf("a table of the format %s has no splits", f.table.format)
	}
	splits, columns := scan.files.splits, colpath.Leaves(f.schema.Fields)
	for i := range splits {
		splits[i].Columns = columns
		if f.limit != noLimit {
			splits[i].Limit = new(f.limit)
		}
	}
	return splits, nil
}
