package scanexec_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

const noCodegen = "spark.sql.codegen.wholeStage=false"

// passing returns a user-defined operator that forwards its child's rows as batches, rows or both.
func passing(name string, child *scanexec.Operator) *scanexec.Operator {
	op := &scanexec.Operator{Name: name, Schema: child.Schema, Children: []*scanexec.Operator{child}, Partitions: child.Partitions}
	if name != "Rows" {
		op.RunBatches = func(ctx context.Context, op *scanexec.Operator, i int) iter.Seq2[*vector.Batch, error] {
			return op.Children[0].PartitionBatches(ctx, i)
		}
	}
	if name != "Batches" {
		op.RunRows = func(ctx context.Context, op *scanexec.Operator, i int) iter.Seq2[rowconv.UnsafeRow, error] {
			if op.RunBatches != nil {
				return scanexec.ColumnarToRow(op.Children[0]).PartitionRows(ctx, i)
			}
			return op.Children[0].PartitionRows(ctx, i)
		}
	}
	return op
}

func TestEveryCellOfTheTransitionTable(t *testing.T) {
	files := fstest.MapFS{"t/a": parquet(idSchema, ids(1, 2, 3)...)}
	for _, c := range []struct {
		added, setting    string // operators, from the lowest up
		forRows, forBatch string
	}{
		{"", "", "ColumnarToRow FileScan", "FileScan"},
		{"", noCodegen, "FileScan", "FileScan"},
		{"Rows", "", "Rows ColumnarToRow FileScan", "RowToColumnar Rows ColumnarToRow FileScan"},
		{"Rows", noCodegen, "Rows FileScan", "RowToColumnar Rows FileScan"},
		{"Batches", noCodegen, "ColumnarToRow Batches FileScan", "Batches FileScan"},
		{"Both", "", "Both FileScan", "Both FileScan"},
		{"Rows Both", noCodegen, "Both RowToColumnar Rows FileScan", "Both RowToColumnar Rows FileScan"},
		{"ColumnarToRow", "", "ColumnarToRow FileScan", "RowToColumnar ColumnarToRow FileScan"},
		{"RowToColumnar", noCodegen, "ColumnarToRow RowToColumnar FileScan", "RowToColumnar FileScan"},
	} {
		s := newSession(t, strings.Fields(c.setting)...)
		for _, name := range strings.Fields(c.added) {
			s.AddRule(func(root *scanexec.Operator) (*scanexec.Operator, error) {
				switch name {
				case "ColumnarToRow":
					return scanexec.ColumnarToRow(root), nil
				case "RowToColumnar":
					return scanexec.RowToColumnar(root), nil
				default:
					return passing(name, root), nil
				}
			})
		}
		frame := load(t, s, files, scanexec.LoadOptions{})
		forRows, forBatches := must(frame.PlanRows(t.Context())), must(frame.PlanBatches(t.Context()))
		if shape(forRows) != c.forRows || shape(forBatches) != c.forBatch {
			t.Errorf("%q with %q: got %s and %s", c.added, c.setting, shape(forRows), shape(forBatches))
		}
		if diff := testfile.Diff(ids(1, 2, 3), must(collectRows(idSchema, forRows.Rows(t.Context())))) +
			testfile.Diff(ids(1, 2, 3), must(collect(forBatches.Batches(t.Context())))); diff != "" {
			t.Errorf("%q with %q: %s", c.added, c.setting, diff)
		}
	}
}

func TestSupportsColumnar(t *testing.T) {
	flat := func(n int) (fields []vector.Field) {
		for i := range n {
			fields = append(fields, field(fmt.Sprint("c", i), int32Type))
		}
		return fields
	}
	withMap := func(n int) []vector.Field {
		return append(flat(n), field("m", nested(vector.KindMap, vector.Field{Name: "key", Type: int32Type}, field("value", int32Type))))
	}
	const notNested = "spark.sql.parquet.enableNestedColumnVectorizedReader=false"
	for _, c := range []struct {
		fields  []vector.Field
		setting string
		want    bool
	}{
		{flat(99), "", true}, {flat(100), "", false}, // the partition column counts
		{flat(100), "spark.sql.codegen.maxFields=101", true},
		{withMap(97), "", true}, {withMap(98), "", false},
		{withMap(1), notNested, false}, {flat(99), notNested, true},
		{flat(1), noCodegen, false}, {flat(1), "spark.sql.parquet.enableVectorizedReader=false", false},
	} {
		frame := load(t, newSession(t, strings.Fields(c.setting)...), fstest.MapFS{"t/k=1/a": parquet(schemaOf(c.fields...))}, scanexec.LoadOptions{})
		ops := slices.Collect(must(frame.PlanRows(t.Context())).Walk())
		scan := ops[len(ops)-1]
		if (scan.RunBatches != nil) != c.want || (scan.RunRows != nil) == c.want ||
			!strings.Contains(scan.String(), fmt.Sprint("Batched: ", c.want)) || must(frame.PlanBatches(t.Context())).RunBatches == nil {
			t.Errorf("%d fields with %q: got %v", len(c.fields), c.setting, scan)
		}
	}
}

func TestExplain(t *testing.T) {
	frame := load(t, scanexec.NewSession(), shops(), scanexec.LoadOptions{})
	frame = must(must(where(frame, "K = 2 AND id > 4").Select("id", "home.zip")).Limit(3))
	got := must(frame.Explain(t.Context()))
	got = strings.Replace(got, got[strings.Index(got, "paths)[")+7:strings.Index(got, "], PartitionFilters")], "t", 1)
	const want = "CollectLimit 3\n" +
		"+- *(1) Project [id#0L, home#1.zip AS zip#5]\n" +
		"   +- *(1) ColumnarToRow\n" +
		"      +- FileScan parquet [id#0L,home#1,k#3] Batched: true, DataFilters: [isnotnull(id#0L), (id#0L > 4)], Format: Parquet, " +
		"Location: InMemoryFileIndex(1 paths)[t], PartitionFilters: [isnotnull(k#3), (k#3 = 2)], " +
		"PushedFilters: [IsNotNull(id), GreaterThan(id,4)], ReadSchema: struct<id:bigint,home:struct<zip:int>>\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMetricsOnBothPaths(t *testing.T) {
	files := shops()
	for _, batched := range []bool{true, false} {
		s := newSession(t, fmt.Sprint("spark.sql.codegen.wholeStage=", batched))
		frame := where(load(t, s, files, scanexec.LoadOptions{}), "k = 2 AND id > 5")
		plan := must(frame.PlanRows(t.Context()))
		must(collectRows(frame.Schema(), plan.Rows(t.Context())))
		scan := plan
		if batched {
			if got := metricsOf(plan); len(got) != 2 || got["numInputBatches"] != 1 || got["numOutputRows"] != 1 {
				t.Errorf("ColumnarToRow has %v", got)
			}
			scan = plan.Children[0]
		}
		got := metricsOf(scan)
		for key, want := range map[string]int{
			"numOutputRows": 1, "numFiles": 2, "filesSize": len(files["t/k=2/a.parquet"].Data) + len(files["t/k=2/b.parquet"].Data),
			"numPartitions": 1, "pruningTime": 0, "rowGroupsRead": 1, "rowGroupsSkippedByStatistics": 1, "rowsDecoded": 2,
		} {
			if value, ok := got[key]; !ok || value != int64(want) {
				t.Errorf("batched %v: %s is %d, want %d", batched, key, value, want)
			}
		}
		_, hasScanTime := got["scanTime"]
		if _, ok := got["metadataTime"]; !ok || hasScanTime != batched || !strings.Contains(plan.Analysis(), "number of files read: 2\n") {
			t.Errorf("batched %v: got\n%s", batched, plan.Analysis())
		}
	}
}

func TestRowToColumnarMakesBatchesOfTenThousand(t *testing.T) {
	s := scanexec.NewSession()
	lines := load(t, s, fstest.MapFS{"t/a": {Data: []byte(strings.Repeat("x\n", 20_001))}}, scanexec.LoadOptions{Format: "text"})
	frame := load(t, s, unsafeRowFiles(t, lines), scanexec.LoadOptions{Format: "unsaferow", Schema: lines.Schema()})
	plan := must(frame.PlanBatches(t.Context()))
	must(collect(plan.Batches(t.Context())))
	if got := metricsOf(plan); shape(plan) != "RowToColumnar BatchScan" || got["numInputRows"] != 20_001 || got["numOutputBatches"] != 3 {
		t.Errorf("got\n%s", plan.Analysis())
	}
	if plan := must(where(frame, "value = 'y'").PlanRows(t.Context())); shape(plan) != "Filter BatchScan" {
		t.Errorf("got\n%v", plan)
	}
}

func TestOperatorsFollowARuleThatChangesThePartitions(t *testing.T) {
	s := newSession(t)
	s.AddRule(func(project *scanexec.Operator) (*scanexec.Operator, error) {
		scan := project.Children[0]
		project.Children[0] = &scanexec.Operator{
			Name: "Twice", Schema: scan.Schema, Children: []*scanexec.Operator{scan}, Partitions: 2 * scan.Partitions,
			RunBatches: func(ctx context.Context, op *scanexec.Operator, partition int) iter.Seq2[*vector.Batch, error] {
				return op.Children[0].PartitionBatches(ctx, partition%scan.Partitions)
			},
		}
		return project, nil
	})
	wantRows(t, must(load(t, s, shops(), scanexec.LoadOptions{}).Select("id")), ids(1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6))
}
