package spark

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/formats"
	"github.com/parqvec/parqvec/vector"
)

var errNoLog = errors.New("the path has no log")

// openLog opens a table or a streaming sink, and infers nothing from its files. For any other path it returns errNoLog.
func openLog(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	r.Schema, r.Listing.NoPartitions = noColumns, true
	return formats.Detect(func(context.Context, dataset.Request) (dataset.Index, error) { return nil, errNoLog })(ctx, r)
}

// A convertedTable has the files of an index, and its columns in Spark's types.
type convertedTable struct {
	dataset.Index
	table dataset.Table
}

func (t *convertedTable) Table() *dataset.Table { return &t.table }

// adoptTable takes a table whose log has its schema. Spark hands that schema back with each query, and when it reads a
// table of its catalog. It lacks the field ids, so it is only compared. It may leave out the columns that Spark has no type for.
func (w *Worker) adoptTable(index dataset.Index, r dataset.Request) (dataset.Index, error) {
	if w.Transform != nil {
		return index, nil
	}
	t := &convertedTable{index, *index.Table()}
	t.table.Schema, t.table.Partitions = &vector.Schema{Fields: sparkFields(t.table.Schema.Fields)}, sparkFields(t.table.Partitions)
	readable := slices.DeleteFunc(slices.Clone(t.table.Schema.Fields), lacksSparkType)
	if r.Schema != nil && !slices.EqualFunc(r.Schema.Fields, readable, isSameToSpark) {
		return nil, fmt.Errorf("the log of %s has another schema than the one given: give none, or all the columns that Spark has a type for, "+
			"or load the table again if its columns have changed", r.Paths[0])
	}
	return t, nil
}

func lacksSparkType(f vector.Field) bool { return checkFields([]vector.Field{f}) != nil }

func isSameToSpark(a, b vector.Field) bool {
	return a.Name == b.Name && reflect.DeepEqual(typeJSON(&a.Type), typeJSON(&b.Type))
}

// checkZoneless refuses the one value that depends on the session's time zone: a timestamp that partitions a table.
func checkZoneless(partitions []vector.Field) error {
	for _, field := range partitions {
		if field.Type.Kind == vector.KindTimestamp && field.Type.UTC {
			return fmt.Errorf("the partition column %q would be read in UTC: set spark.sql.session.timeZone to that", field.Name)
		}
	}
	return nil
}
