package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// BenchmarkLookup finds one row among 2,000 files that only their statistics tell apart: with a
// load each time, and again on one frame, which has the footers.
func BenchmarkLookup(b *testing.B) {
	const numFiles, rowsPerFile = 2000, 100
	folder := b.TempDir()
	schema := &vector.Schema{Fields: []vector.Field{
		{Name: "id", Type: vector.Type{Kind: vector.KindInt64}}, {Name: "name", Type: vector.Type{Kind: vector.KindString}},
	}}
	for file := range int64(numFiles) {
		var rows [][]any
		for id := file * rowsPerFile; id < (file+1)*rowsPerFile; id++ {
			rows = append(rows, []any{id, fmt.Sprint("row ", id)})
		}
		path := filepath.Join(folder, fmt.Sprint("part=", file/4), fmt.Sprint(file, ".parquet"))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			b.Fatal(err)
		}
		save(path, testfile.Write(schema, rows, testfile.Options{}))
	}
	load := func(b *testing.B) *scanexec.Frame {
		frame, err := scanexec.NewSession().Load(b.Context(), scanexec.LoadOptions{}, folder)
		if err != nil {
			b.Fatal(err)
		}
		return frame
	}
	lookUp := func(b *testing.B, frame *scanexec.Frame) {
		found, err := frame.Where(filter.Eq("id", 123_456))
		if err != nil || countRows(found.Batches(b.Context())) != 1 {
			b.Fatal("the row was not found: ", err)
		}
	}
	b.Run("frame=new", func(b *testing.B) {
		for b.Loop() {
			lookUp(b, load(b))
		}
	})
	b.Run("frame=kept", func(b *testing.B) {
		frame := load(b)
		lookUp(b, frame)
		for b.Loop() {
			lookUp(b, frame)
		}
	})
}
