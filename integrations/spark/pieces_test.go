package spark

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// Each row holds the position of its file, or -1 for the filter to drop. The column has the name that byPiece tries first.
func TestEmptyBatchesSeparateThePieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	files, want := fstest.MapFS{}, []int64{}
	for i := range int64(24) {
		rows := slices.Repeat([][]any{{int64(-1)}}, random.IntN(3))
		for range []int{0, 1, 20_000}[random.IntN(3)] {
			rows, want = append(rows, []any{i}), append(want, i)
		}
		files[fmt.Sprintf("t/%02d.parquet", i)] = &fstest.MapFile{Data: testfile.Write(schemaOf("_Piece", vector.KindInt64), rows, testfile.Options{})}
	}
	root := onDisk(t, files)
	for _, threads := range []int{1, 4} {
		var piece int64
		var got []int64
		pushed := object{"filter": filter.Ge("_Piece", 0), "threads": threads}
		check(t, eachRecord(t, Worker{}, root, pushed, func() {}, func(record arrow.RecordBatch) {
			values := record.Column(0).(*array.Int64).Int64Values()
			if len(values) == 0 {
				piece++
			} else if record.NumCols() != 1 || slices.Min(values) != piece || slices.Max(values) != piece {
				t.Errorf("%d threads: piece %d has %d columns, and rows of file %d", threads, piece, record.NumCols(), values[0])
			}
			got = append(got, values...)
		}))
		if !slices.Equal(got, want) {
			t.Errorf("%d threads: got %d rows, want %d", threads, len(got), len(want))
		}
	}
}
