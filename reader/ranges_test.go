package reader_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

// Each seed keeps rows with another density, and changes that along the file, so that masks and plain runs meet in one batch.
func TestScatteredRowRanges(t *testing.T) {
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 14))
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, 1500)
		f := open(t, testfile.Write(schema, rows, testfile.RandomOptions(rng, schema)))
		ranges, want, share := []reader.RowRange{}, [][]any(nil), 0.0
		for i, row := range rows {
			if i%500 == 0 {
				share = []float64{0.004, 0.1, 0.5, 0.9, 1}[rng.IntN(5)]
			}
			if rng.Float64() < share {
				ranges, want = append(ranges, reader.RowRange{Start: int64(i), End: int64(i + 1)}), append(want, row)
			}
		}
		offset := rng.IntN(1 + len(want)/2)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			wantRows(t, f, reader.Options{RowRanges: ranges, Offset: int64(offset), BatchSize: rng.IntN(900)}, want[offset:])
		})
	}
}
