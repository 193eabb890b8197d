package bench

import (
	"fmt"
	"path/filepath"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// savedTable returns a table whose file i has the ids 10i and 10i+9. Its filter looks up the first id of every tenth file.
func savedTable(folder string, files fstest.MapFS, numFiles, numDeleted int) dataset {
	for path, file := range files {
		save(filepath.Join(folder, path), file.Data)
	}
	var keys []any
	for i := 0; i < numFiles; i += 10 {
		keys = append(keys, 10*i)
	}
	return dataset{
		fs: storage.Local(), path: filepath.Join(folder, testtable.Root), isTree: true,
		numRows: int64(2*numFiles - numDeleted), numPassing: int64(len(keys)),
		names: []string{"name"}, filter: func() *filter.Predicate { return filter.In("id", keys...) },
	}
}

func deltaCheckpoint(folder string, n int) dataset {
	t := testtable.ManyFiles(n, 1)
	t.Checkpoint(testtable.Classic)
	return savedTable(folder, t.Files, n, 0)
}

func deltaCommits(folder string, n int) dataset {
	return savedTable(folder, testtable.ManyFiles(n, n).Files, n, 0)
}

func deltaVectors(folder string, n int) dataset {
	t := testtable.ManyFiles(n, 1)
	for range n {
		t.Delete(t.Live[0], testtable.ByUUID, 1)
	}
	t.Commit()
	return savedTable(folder, t.Files, n, n)
}

// icebergTable calls then after it adds each of n files.
func icebergTable(folder string, n, numDeleted int, then func(t *testtable.Iceberg, f *testtable.Entry, lastRow []any)) dataset {
	t := testtable.NewIceberg(&vector.Schema{Fields: []vector.Field{{Name: "id", ID: 1, Type: int64Type}, {Name: "name", ID: 2, Type: stringType}}})
	for i := range int64(n) {
		rows := [][]any{{10 * i, "first"}, {10*i + 9, "last"}}
		then(t, t.Append(rows), rows[1])
	}
	t.Commit()
	return savedTable(folder, t.Files, n, numDeleted)
}

// icebergManifests has a manifest for each file.
func icebergManifests(folder string, n int) dataset {
	return icebergTable(folder, n, 0, func(t *testtable.Iceberg, _ *testtable.Entry, _ []any) { t.Sequence++ })
}

func icebergPositions(folder string, n int) dataset {
	return icebergTable(folder, n, n, func(t *testtable.Iceberg, f *testtable.Entry, _ []any) {
		t.DeletePositions(map[*testtable.Entry][]uint64{f: {1}})
	})
}

// icebergEqualities is a stream of upserts that was never compacted: each file of deletes applies to all older data files.
func icebergEqualities(folder string, n int) dataset {
	return icebergTable(folder, n, n, func(t *testtable.Iceberg, f *testtable.Entry, lastRow []any) {
		t.Sequence, t.Merge = t.Sequence+1, true
		t.DeleteEqual(f.Partition, []int32{1}, [][]any{lastRow})
	})
}

// manyLambdas has a filter of n tests of a list, over twenty row groups. Only the last test passes any row.
func manyLambdas(folder string, n int) dataset {
	const numRows = 20 * smallRows
	list := vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: int64Type}}}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "id", Type: int64Type}, {Name: "list", Type: list}}}
	rows := make([][]any, numRows)
	for i := range int64(numRows) {
		rows[i] = []any{i, []any{i % 2, int64(1 << 30)}}
	}
	return dataset{
		fs: storage.Local(), path: save(filepath.Join(folder, "lists.parquet"), testfile.Write(schema, rows, indexed)),
		numRows: numRows, numPassing: numRows / 2, names: []string{"id"},
		filter: func() (where *filter.Predicate) {
			tests := make([]*filter.Predicate, n)
			for i := range tests {
				tests[i] = must(filter.Parse(fmt.Sprintf("exists(list, x -> x = %d AND x <= id)", n-i)))
			}
			return filter.Or(tests...)
		},
	}
}
