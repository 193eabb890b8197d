package bench

import (
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A dataset is one shape at one size. Its names and its filter grow with it.
type dataset struct {
	fs      storage.FS
	path    string
	isTree  bool // so only scanexec can read it
	options map[string]string

	numRows, numPassing int64
	names               []string
	filter              func() *filter.Predicate // anew for each run, as a long list keeps what it compiles to
}

var shapes = []struct {
	name string
	size int
	make func(folder string, size int) dataset
}{
	{"columns", 5000, func(folder string, n int) dataset { return manyLeaves(folder, n, false) }},
	{"fields", 5000, func(folder string, n int) dataset { return manyLeaves(folder, n, true) }},
	{"groups", 5000, manyRowGroups},
	{"files", 2000, manyFiles},
	{"megabytes", 500, oneRowGroup},
	{"lambdas", 500, manyLambdas},
	{"delta-files", 2000, deltaCheckpoint},
	{"delta-commits", 1000, deltaCommits},
	{"delta-vectors", 1000, deltaVectors},
	{"iceberg-manifests", 1000, icebergManifests},
	{"iceberg-positions", 1000, icebergPositions},
	{"iceberg-equalities", 1000, icebergEqualities},
}

const smallRows = 100

func countTo(n int) testfile.Column {
	values := make([]int64, n)
	for i := range values {
		values[i] = int64(i)
	}
	return testfile.Column{Values: values}
}

func save(path string, file []byte) string {
	must(0, os.MkdirAll(filepath.Dir(path), 0o750))
	return must(path, os.WriteFile(path, file, 0o600))
}

var indexed = testfile.Options{RowGroupRows: smallRows, Default: testfile.ColumnOptions{Statistics: true, PageIndex: true}}

// manyLeaves names every other leaf, backwards, and tests every tenth.
func manyLeaves(folder string, n int, inStruct bool) dataset {
	d := dataset{fs: storage.Local(), numRows: smallRows, numPassing: smallRows / 2}
	nodes, columns, prefix := make([]testfile.Node, n), make([]testfile.Column, n), ""
	if inStruct {
		prefix = "s."
	}
	var tests []*filter.Predicate
	for i := range n {
		nodes[i], columns[i] = testfile.Leaf(testfile.Required, fmt.Sprint("c", i), int64Type), countTo(smallRows)
		if name := fmt.Sprint(prefix, "c", n-1-i); i%2 == 0 {
			if d.names = append(d.names, name); i%10 == 0 {
				tests = append(tests, filter.Lt(name, smallRows/2))
			}
		}
	}
	if inStruct {
		nodes = []testfile.Node{testfile.Group(testfile.Required, "s", nodes...)}
	}
	d.filter = func() *filter.Predicate { return filter.And(tests...) }
	d.path = save(filepath.Join(folder, "wide.parquet"), testfile.WriteColumns(nodes, columns, indexed))
	return d
}

// pairs returns a file in which the columns a and b count the rows.
func pairs(numRows int, opts testfile.Options) []byte {
	nodes := []testfile.Node{testfile.Leaf(testfile.Required, "a", int64Type), testfile.Leaf(testfile.Required, "b", int64Type)}
	column := countTo(numRows)
	return testfile.WriteColumns(nodes, []testfile.Column{column, column}, opts)
}

// manyRowGroups looks up a row in every tenth row group.
func manyRowGroups(folder string, n int) dataset {
	var keys []any
	for i := 0; i < n; i += 10 {
		keys = append(keys, i*smallRows)
	}
	return dataset{
		fs: storage.Local(), path: save(filepath.Join(folder, "long.parquet"), pairs(n*smallRows, indexed)),
		numRows: int64(n) * smallRows, numPassing: int64(len(keys)), names: []string{"b"},
		filter: func() *filter.Predicate { return filter.In("a", keys...) },
	}
}

// manyFiles puts two files in each partition, merges their schemas, and keeps every other partition.
func manyFiles(folder string, n int) dataset {
	file := pairs(smallRows, indexed)
	var keys []any
	for i := range n {
		save(filepath.Join(folder, fmt.Sprint("k=", i/2), fmt.Sprint(i, ".parquet")), file)
		if i%4 == 0 {
			keys = append(keys, i/2)
		}
	}
	return dataset{
		fs: storage.Local(), path: folder, isTree: true, options: map[string]string{"mergeSchema": "true"},
		numRows: int64(n) * smallRows, numPassing: 2 * int64(len(keys)),
		names: []string{"k", "b"}, filter: func() *filter.Predicate { return filter.And(filter.In("k", keys...), filter.Eq("a", 1)) },
	}
}

func oneRowGroup(_ string, megabytes int) dataset {
	numPages := int64(megabytes / 2)
	return dataset{
		fs: newHugeFile(numPages), path: "huge",
		numRows: numPages * hugePageRows, numPassing: numPages, names: []string{"b"},
		filter: func() *filter.Predicate { return filter.Lt("b", 0) },
	}
}

// A job opens a dataset, and scans it unless its number of threads is 0.
type job struct {
	name            string
	threads         int
	named, filtered bool
	twice           bool // so that the second scan finds the footers cached, as far as they fit
}

var jobs = []job{
	{name: "open"},
	{name: "scan", threads: 1},
	{name: "named", threads: 1, named: true},
	{name: "filter", threads: 1, named: true, filtered: true},
	{name: "threads", threads: 4},
	{name: "twice", threads: 1, twice: true},
}

func (j job) options(d dataset) (opts reader.Options, wantRows int64) {
	if opts.Threads = j.threads; j.named {
		opts.Columns = d.names
	}
	if j.filtered {
		opts.Filter = d.filter()
		return opts, d.numPassing
	}
	return opts, d.numRows * int64(min(j.threads, 1))
}

func countRows(batches iter.Seq2[*vector.Batch, error]) (n int64) {
	for batch, err := range batches {
		n += int64(must(batch, err).NumRows())
	}
	return n
}

func throughReader(ctx context.Context, d dataset, opts reader.Options, twice bool) int64 {
	f := must(reader.OpenSource(ctx, must(d.fs.Open(ctx, d.path, "")), reader.OpenOptions{}))
	defer f.Close()
	if opts.Threads == 0 {
		return 0
	}
	if twice {
		countRows(f.Batches(ctx, opts))
	}
	return countRows(f.Batches(ctx, opts))
}

func throughScanexec(ctx context.Context, d dataset, opts reader.Options, twice bool) int64 {
	s := scanexec.NewSession()
	must(0, s.Set("parqvec.threads", fmt.Sprint(opts.Threads)))
	if _, isHuge := d.fs.(*hugeFile); !isHuge {
		// These files are small for their footers: cut them as often as real ones would be.
		must(0, s.Set("spark.sql.files.maxPartitionBytes", "1m"))
		must(0, s.Set("spark.sql.files.openCostInBytes", "32k"))
	}
	frame := must(s.Load(ctx, scanexec.LoadOptions{FS: d.fs, Options: d.options}, d.path))
	if opts.Filter != nil {
		frame = must(frame.Where(opts.Filter))
	}
	if opts.Columns != nil {
		frame = must(frame.Select(opts.Columns...))
	}
	if opts.Threads == 0 {
		must(frame.PlanBatches(ctx))
		return 0
	}
	if twice {
		countRows(frame.Batches(ctx))
	}
	return countRows(frame.Batches(ctx))
}

// eachJob calls do with every job through both packages. Running a job checks its number of rows.
func eachJob(isTree bool, do func(name string, run func(testing.TB, dataset))) {
	for _, j := range jobs {
		through := func(name string, api func(context.Context, dataset, reader.Options, bool) int64) {
			do("api="+name+"/job="+j.name, func(tb testing.TB, d dataset) {
				opts, want := j.options(d)
				if got := api(tb.Context(), d, opts, j.twice); got != want {
					tb.Fatalf("got %d rows, want %d", got, want)
				}
			})
		}
		through("scanexec", throughScanexec)
		if !isTree {
			through("reader", throughReader)
		}
	}
}

// BenchmarkGrowth runs each job at one and at ten times the size of a shape.
// cold-MB is all that a run allocates when the pools are empty, which bounds its peak.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, size := range []int{shape.size, 10 * shape.size} {
			b.Run(fmt.Sprintf("shape=%s/size=%d", shape.name, size), func(b *testing.B) {
				d := shape.make(b.TempDir(), size)
				eachJob(d.isTree, func(name string, run func(testing.TB, dataset)) {
					b.Run(name, func(b *testing.B) {
						cold := allocatedBy(func() { run(b, d) })
						timeCPU(b, func() { run(b, d) })
						b.ReportMetric(float64(cold)/1e6, "cold-MB")
					})
				})
			})
		}
	}
}

func allocatedBy(run func()) uint64 {
	runtime.GC()
	runtime.GC() // a pool outlives one collection
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// TestGrowthJobs keeps the benchmarks working, at a small size.
func TestGrowthJobs(t *testing.T) {
	for _, shape := range shapes {
		d := shape.make(t.TempDir(), 20)
		eachJob(d.isTree, func(name string, run func(testing.TB, dataset)) {
			t.Run(shape.name+"/"+name, func(t *testing.T) { run(t, d) })
		})
	}
}
