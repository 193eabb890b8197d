package scanexec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// A fileScan is a frame's query of a table of Parquet files, with the files that it has to read.
type fileScan struct {
	data                          []vector.Field // those of the output that are read from the files
	partitionFilters, dataFilters []*filter.Predicate

	template    Split // has all but the pieces
	splits      []Split
	files       []dataset.File
	listingTime time.Duration
}

func (r *parquetRelation) isPartition(name string) bool {
	return slices.ContainsFunc(r.index.Table().Partitions, func(f vector.Field) bool { return f.Name == name })
}

// newFileScan lists the files that the frame's filter leaves, and packs them into splits.
// Its output is the data columns in use, then all partition columns, and then the metadata if that is in use.
func (r *parquetRelation) newFileScan(ctx context.Context, f *Frame, config settings) (*fileScan, error) {
	s := &fileScan{template: Split{Options: r.options, ExactNames: r.exactNames}}
	s.template.Options.BatchSize = int(min(config.amount(batchSizeKey), math.MaxInt32))
	table := r.index.Table()
	var hidden []vector.Field
	for _, field := range f.usedFields() {
		if field.Name == r.metadata.Name {
			hidden, s.template.MetadataColumn = append(hidden, field), field.Name
		} else if !r.isPartition(field.Name) {
			s.data = append(s.data, field)
		}
	}
	s.template.Schema = &vector.Schema{Fields: slices.Concat(s.data, table.Partitions, hidden)}
	for _, field := range table.Partitions {
		s.template.PartitionColumns = append(s.template.PartitionColumns, field.Name)
	}
	for _, conjunct := range f.conjuncts {
		paths := slices.Collect(testedPaths(conjunct))
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(p colpath.Path) bool { return !r.isPartition(p[0]) }) {
			s.partitionFilters = append(s.partitionFilters, conjunct)
		} else {
			s.dataFilters = append(s.dataFilters, conjunct)
		}
	}
	if table.Inferred {
		s.template.Inference = f.inference(table, s.template.Schema)
	}

	start, where := time.Now(), allOf(f.conjuncts)
	var err error
	if s.files, err = r.index.Files(ctx, f.coerced(where, passedThrough(f.inputs))); err != nil {
		return nil, err
	}
	s.listingTime = time.Since(start)
	// Pruning has answered the tests of partition columns, unless a file may store one that its path lacks.
	if !slices.ContainsFunc(s.files, func(file dataset.File) bool { return len(file.Partition.Missing) > 0 }) {
		where = allOf(s.dataFilters)
	}
	s.template.Filter = where
	if err := s.template.check(); err != nil {
		return nil, err
	}
	parallelism := config.amount(minPartitionsKey)
	if parallelism == 0 {
		parallelism = int64(runtime.GOMAXPROCS(0))
	}
	for _, pieces := range pack(s.files, config.amount(maxPartitionBytesKey), config.amount(openCostKey), parallelism) {
		split := s.template
		split.Pieces = pieces
		s.splits = append(s.splits, split)
	}
	return s, nil
}

// allOf returns nil for no conjunct.
func allOf(conjuncts []*filter.Predicate) *filter.Predicate {
	if len(conjuncts) == 0 {
		return nil
	}
	return rewrite.MergeEqualities(filter.And(conjuncts...))
}

// inference says what a scan of the frame, which reads those columns, must check of each file.
func (f *Frame) inference(table *dataset.Table, read *vector.Schema) *Inference {
	if !table.Unchecked {
		return new(Inference)
	}
	selected := map[string]bool{}
	for _, o := range f.outputs {
		selected[o.input.Field.Name] = true
	}
	lacksOne := slices.ContainsFunc(table.Schema.Fields, func(field vector.Field) bool { return !selected[field.Name] })
	return &Inference{Columns: namesakes(table.Schema, read), AllColumns: !lacksOne}
}

// countPartitions counts the directories that the files lie in.
func countPartitions(files []dataset.File) int64 {
	dirs := map[string]bool{}
	for i := range files {
		dir, _ := path.Split(files[i].Path)
		dirs[dir] = true
	}
	return int64(len(dirs))
}

// fewRows are decoded sooner than workers would start, read ahead and stop.
const fewRows = 10_000

// plan returns the operator that Spark calls FileSourceScanExec.
func (r *parquetRelation) plan(ctx context.Context, f *Frame, config settings) (planned, error) {
	s, err := r.newFileScan(ctx, f, config)
	if err != nil {
		return planned{}, err
	}
	schema := s.template.Schema
	columns := f.identified(schema.Fields)
	op := &Operator{Name: "FileScan", Schema: schema, Partitions: len(s.splits), kind: fileScanKind, switches: true, threads: config.threads()}
	if f.offset <= fewRows && f.limit <= fewRows && len(s.dataFilters) == 0 {
		op.threads = 1
	}
	op.describe = func() string {
		return "parquet " + f.table.name + sparktext.Columns(columns, ",") + " " + sparktext.Details(map[string]string{
			"Batched":          strconv.FormatBool(op.SupportsColumnar()),
			"DataFilters":      sparktext.Filters(s.dataFilters, columns),
			"Format":           "Parquet",
			"Location":         r.location(),
			"PartitionFilters": sparktext.Filters(s.partitionFilters, columns),
			"PushedFilters":    sparktext.PushedFilters(s.dataFilters, columns),
			"ReadSchema":       sparktext.StructName(s.data),
		})
	}

	progress.From(ctx).Expect(totalSize(s.files))
	numRows := op.addOutputRows()
	op.AddMetric("numFiles", "number of files read").Store(int64(len(s.files)))
	op.AddMetric("filesSize", "size of files read").Store(totalSize(s.files))
	op.addTimer("metadataTime", "metadata time").Store(int64(s.listingTime))
	scanTime := op.addTimer(scanTimeKey, "scan time")
	if len(s.template.PartitionColumns) > 0 {
		op.AddMetric("numPartitions", "number of partitions read").Store(countPartitions(s.files))
		op.addTimer("pruningTime", "dynamic partition pruning time") // stays 0: there is no join to prune by
	}
	addStats, footers := op.addReaderMetrics(), new(footerCache)
	op.batchesBehind = func(ctx context.Context, op *Operator, partition int) batches {
		run := SplitOptions{FS: r.fs, Decryption: r.decryption, Report: r.report, Threads: op.threads, addStats: addStats, footers: footers}
		return countingRows(timed(s.splits[partition].scanPieces(ctx, run), scanTime), numRows)
	}
	if supportsColumnar(schema, config) {
		op.RunBatches = op.batchesBehind
	} else {
		op.RunRows = rowsFromBatches
	}
	return planned{Operator: op, columns: columns}, nil
}

func (r *parquetRelation) location() string {
	roots := r.index.Table().Roots
	uris := make([]string, min(len(roots), 100)) // explain cuts the text sooner
	for i := range uris {
		uris[i] = r.fs.URI(roots[i])
	}
	return fmt.Sprintf("InMemoryFileIndex(%d paths)[%s]", len(roots), strings.Join(uris, ", "))
}

// supportsColumnar is Spark's rule. It chooses only the plan for rows: one decoder serves both paths.
func supportsColumnar(output *vector.Schema, config settings) bool {
	isNested := func(f vector.Field) bool { return len(f.Type.Fields) > 0 }
	return config.flag(vectorizedKey) && config.flag(wholeStageKey) && countLeaves(output.Fields) <= config.amount(maxFieldsKey) &&
		(config.flag(nestedVectorizedKey) || !slices.ContainsFunc(output.Fields, isNested))
}

func countLeaves(fields []vector.Field) (n int64) {
	for i := range fields {
		n += max(1, countLeaves(fields[i].Type.Fields))
	}
	return n
}

// Splits plans a frame over Parquet files into parts that can run anywhere, and
// that together give its rows in order. Each split applies the frame's limit by
// itself, so the caller must apply it once more to the whole.
//
// The frame must not have an offset, a filter after a limit, or a field of a struct as a column.
func (f *Frame) Splits(ctx context.Context) ([]Split, error) {
	files, ok := f.table.Relation.(*parquetRelation)
	if !ok {
		return nil, fmt.Errorf("a table of the format %s has no splits", f.table.format)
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
	columns := colpath.Leaves(f.schema.Fields)
	s, err := files.newFileScan(ctx, f, f.session.currentSettings())
	if err != nil {
		return nil, err
	}
	for i := range s.splits {
		if s.splits[i].Columns = columns; f.limit != noLimit {
			s.splits[i].Limit = new(f.limit)
		}
	}
	return s.splits, nil
}
