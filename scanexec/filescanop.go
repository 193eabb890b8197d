package scanexec

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// newFileScanOperator returns the operator that Spark calls FileSourceScanExec, with its text and its metrics.
func newFileScanOperator(scan Scan, tableName string, columns []sparktext.Column, config settings) *Operator {
	s := scan.files
	op := &Operator{Name: "FileScan", Schema: scan.Schema, Partitions: scan.Partitions, canGiveBatches: true}
	op.describe = func() string {
		return "parquet " + tableName + sparktext.Columns(columns, ",") + " " + sparktext.Details(map[string]string{
			"Batched":          strconv.FormatBool(op.givesBatches()),
			"DataFilters":      sparktext.Filters(s.dataFilters, columns),
			"Format":           "Parquet",
			"Location":         s.relation.location(),
			"PartitionFilters": sparktext.Filters(s.partitionFilters, columns),
			"PushedFilters":    sparktext.PushedFilters(s.dataFilters, columns),
			"ReadSchema":       sparktext.StructName(s.data),
		})
	}
	numRows := op.addOutputRows()
	op.AddMetric("numFiles", "number of files read").Store(int64(len(s.files)))
	op.AddMetric("filesSize", "size of files read").Store(totalSize(s.files))
	op.addTimer("metadataTime", "metadata time").Store(int64(s.listingTime))
	scanTime := op.addTimer(scanTimeKey, "scan time")
	if len(s.template.PartitionColumns) > 0 {
		op.AddMetric("numPartitions", "number of partitions read").Store(countPartitions(s.files))
		op.addTimer("pruningTime", "dynamic partition pruning time") // stays 0: there is no join to prune by
	}
	s.addStats = op.addReaderMetrics()
	op.sourceBatches = func(ctx context.Context, _ *Operator, partition int) batches {
		return countingRows(timed(scan.Batches(ctx, partition), scanTime), numRows)
	}
	if supportsColumnar(scan.Schema, config) {
		op.RunBatches = op.sourceBatches
	} else {
		op.RunRows = rowsFromBatches
	}
	return op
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

func (r *parquetRelation) location() string {
	roots := r.index.Table().Roots
	uris := make([]string, min(len(roots), 100)) // explain truncates the text before that many
	for i := range uris {
		uris[i] = r.files.fs.URI(roots[i])
	}
	return fmt.Sprintf("%s(%d paths)[%s]", cmp.Or(r.index.Table().IndexName, "InMemoryFileIndex"), len(roots), strings.Join(uris, ", "))
}

// supportsColumnar is Spark's rule for whether a scan outputs batches. It affects only the shape of a plan for rows, since
// both paths use the same decoder.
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
