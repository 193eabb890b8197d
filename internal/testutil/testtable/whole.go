package testtable

import (
	"fmt"

	"github.com/parqvec/parqvec/vector"
)

// WithDeletes returns a table of one Parquet file. Version 0 has all its rows, and version 1 deletes some by a vector.
func WithDeletes(schema *vector.Schema, file []byte, deleted []uint64) *Table {
	t := New(schema)
	f := t.AppendBytes("part.parquet", file)
	t.Commit()
	t.Delete(f, ByUUID, deleted...)
	t.Commit()
	return t
}

// ManyFiles returns a table with the columns id, amount, name and the partition column part. File i has the ids 10i and
// 10i+9, and is in the part i%100. Call Checkpoint on the result for a table that starts from one.
func ManyFiles(numFiles, numCommits int) *Table {
	t := New(&vector.Schema{Fields: []vector.Field{
		leaf("id", vector.KindInt64), leaf("amount", vector.KindFloat64), leaf("name", vector.KindString), leaf("part", vector.KindInt32),
	}}, "part")
	for commit := range numCommits {
		for i := numFiles * commit / numCommits; i < numFiles*(commit+1)/numCommits; i++ {
			row := func(id int) []any { return []any{int64(id), float64(id) / 4, fmt.Sprint("name-", id), int32(i % 100)} }
			t.Append([][]any{row(10 * i), row(10*i + 9)})
		}
		t.Commit()
	}
	return t
}
