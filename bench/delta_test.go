package bench

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

const filesPerCommit = 100

func saveTable(tb testing.TB, t *testtable.Table) string {
	folder := tb.TempDir()
	for name, file := range t.Files {
		save(filepath.Join(folder, name), file.Data)
	}
	return filepath.Join(folder, testtable.Root)
}

// longLog writes a log in which each commit adds a partition, and the file i has the ids from 10i to 10i+9. The data
// files do not exist, as planning opens none. The last version has a checkpoint, so the one before it is read from commits.
func longLog(tb testing.TB, numFiles int) (path string, lastVersion int) {
	t := testtable.New(&vector.Schema{Fields: []vector.Field{
		{Name: "id", Type: int64Type}, {Name: "amount", Type: float64Type}, {Name: "name", Type: stringType}, {Name: "part", Type: int32Type},
	}}, "part")
	for i := range numFiles {
		part := fmt.Sprint(i / filesPerCommit)
		bounds := func(id int) string { return fmt.Sprintf(`{"id":%d,"amount":%d.25,"name":"name-%08d"}`, id, id, id) }
		f := t.AppendBytes(fmt.Sprintf("part=%s/part-%08d.snappy.parquet", part, i), nil)
		delete(t.Files, testtable.Root+"/"+f.Path)
		f.Add["size"], f.Add["partitionValues"] = int64(2000), testtable.Object{"part": part}
		f.Add["stats"] = fmt.Sprintf(`{"numRecords":10,"minValues":%s,"maxValues":%s,"nullCount":{"id":0,"amount":0,"name":0}}`, bounds(10*i), bounds(10*i+9))
		if (i+1)%filesPerCommit == 0 {
			t.Commit()
		}
	}
	t.Stage("commitInfo", testtable.Object{})
	t.Commit()
	t.Checkpoint(testtable.Classic)
	return saveTable(tb, t), t.Version
}

// eachPlan calls do with each way to plan a query on a long log. A run checks its number of files.
func eachPlan(tb testing.TB, numFiles int, do func(name string, run func(testing.TB))) {
	path, lastVersion := longLog(tb, numFiles)
	for i, from := range []string{"checkpoint", "commits"} {
		opts := scanexec.LoadOptions{Options: map[string]string{"versionAsOf": fmt.Sprint(lastVersion - i)}}
		plan := func(by string, where *filter.Predicate, wantFiles int) {
			do("from="+from+"/by="+by, func(tb testing.TB) {
				frame, got := must(must(scanexec.NewSession().Load(tb.Context(), opts, path)).Where(where)), 0
				for _, split := range must(frame.Splits(tb.Context())) {
					got += len(split.Pieces)
				}
				if got != wantFiles {
					tb.Fatalf("got %d files, want %d", got, wantFiles)
				}
			})
		}
		plan("partition", filter.Eq("part", 1), filesPerCommit)
		plan("statistics", filter.And(filter.Ge("id", 1005), filter.Lt("id", 1015)), 2)
	}
}

// BenchmarkDeltaPlan loads a table, and makes the splits of a selective query.
func BenchmarkDeltaPlan(b *testing.B) {
	for _, numFiles := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint("files=", numFiles), func(b *testing.B) {
			eachPlan(b, numFiles, func(name string, run func(testing.TB)) {
				b.Run(name, func(b *testing.B) {
					cold := allocatedBy(func() { run(b) })
					timeCPU(b, func() { run(b) })
					b.ReportMetric(float64(cold)/1e6, "cold-MB")
				})
			})
		})
	}
}

// eachDeletion calls do with a scan of lineitem on one thread: whole, and with a tenth of its rows deleted at random.
func eachDeletion(tb testing.TB, numRows int, do func(name string, run func(testing.TB))) {
	drawn := file{fill: lineitem, codec: testfile.Snappy}.draw(numRows)
	var deleted []uint64
	for _, row := range drawn.Perm(numRows)[:numRows/10] {
		deleted = append(deleted, uint64(row))
	}
	data := testfile.WriteColumns(drawn.schema, drawn.columns, drawn.options)
	f := open(tb, save(filepath.Join(tb.TempDir(), "lineitem.parquet"), data))
	defer f.Close()
	path := saveTable(tb, testtable.WithDeletes(f.Schema(), data, deleted))
	for version, name := range []string{"deleted=none", "deleted=tenth"} {
		opts := scanexec.LoadOptions{Options: map[string]string{"versionAsOf": fmt.Sprint(version)}}
		do(name, func(tb testing.TB) {
			session := scanexec.NewSession()
			must(0, session.Set("parqvec.threads", "1"))
			frame := must(session.Load(tb.Context(), opts, path))
			if got, want := countRows(frame.Batches(tb.Context())), int64(numRows-version*len(deleted)); got != want {
				tb.Fatalf("got %d rows, want %d", got, want)
			}
		})
	}
}

// BenchmarkDeltaDeletes loads a table of one file, and scans it.
func BenchmarkDeltaDeletes(b *testing.B) {
	eachDeletion(b, 1_000_000, func(name string, run func(testing.TB)) {
		b.Run(name, func(b *testing.B) {
			run(b) // fills the page cache and the pools
			timeCPU(b, func() { run(b) })
		})
	})
}

// TestDeltaJobs keeps the benchmarks working, at a small size.
func TestDeltaJobs(t *testing.T) {
	check := func(name string, run func(testing.TB)) { t.Run(name, func(t *testing.T) { run(t) }) }
	eachPlan(t, 3*filesPerCommit, check)
	eachDeletion(t, 1000, check)
}
