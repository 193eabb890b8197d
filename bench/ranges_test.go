package bench

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/reader"
)

// BenchmarkRowRanges leaves out a share of the rows at random, as a table's deletes do.
func BenchmarkRowRanges(b *testing.B) {
	recipe, path := files[0], filepath.Join(b.TempDir(), "ranges.parquet")
	recipe.write(b, path, recipe.numRows)
	f := open(b, path)
	defer f.Close()
	for _, c := range []struct {
		name  string
		share float64
	}{{"none", 0}, {"thousandth", 0.001}, {"tenth", 0.1}, {"half", 0.5}} {
		kept, numKept := randomRanges(f.NumRows(), c.share)
		b.Run("deleted="+c.name, func(b *testing.B) {
			for b.Loop() {
				if n := countRows(f.Batches(b.Context(), reader.Options{RowRanges: kept, Threads: 1})); n != numKept {
					b.Fatalf("got %d rows, want %d", n, numKept)
				}
			}
		})
	}
}

func randomRanges(numRows int64, deletedShare float64) (kept []reader.RowRange, numKept int64) {
	rng := rand.New(rand.NewPCG(1, 1))
	for row := range numRows {
		if rng.Float64() < deletedShare {
			continue
		}
		if last := len(kept) - 1; last >= 0 && kept[last].End == row {
			kept[last].End++
		} else {
			kept = append(kept, reader.RowRange{Start: row, End: row + 1})
		}
		numKept++
	}
	return kept, numKept
}
