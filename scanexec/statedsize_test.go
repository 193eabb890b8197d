package scanexec_test

import (
	"math"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
)

func TestHugeSizesInALogMakeFewPieces(t *testing.T) {
	const numFiles = 5
	for _, size := range []int64{1 << 50, 1 << 62, math.MaxInt64} {
		table := testtable.New(schemaOf(field("id", int64Type)))
		for range numFiles {
			table.Append([][]any{{int64(1)}}).Add["size"] = size
		}
		table.Commit()
		for _, maxBytes := range []string{"128m", "9223372036854775807"} {
			frame := load(t, newSession(t, "spark.sql.files.maxPartitionBytes="+maxBytes), table.Files, scanexec.LoadOptions{})
			numPieces, ends := 0, map[string]int64{}
			for _, split := range must(frame.Splits(t.Context())) {
				for _, piece := range split.Pieces {
					if piece.Start != ends[piece.Path] {
						t.Fatalf("a piece starts at %d, and the last ended at %d", piece.Start, ends[piece.Path])
					}
					numPieces, ends[piece.Path] = numPieces+1, piece.End
				}
			}
			for path, end := range ends {
				if end != size {
					t.Errorf("the pieces of %s end at %d of %d", path, end, size)
				}
			}
			if len(ends) != numFiles || numPieces > 1<<14+17*numFiles {
				t.Errorf("%d files of %d bytes have %d pieces", len(ends), size, numPieces)
			}
			if _, err := collect(frame.Batches(t.Context())); err == nil {
				t.Errorf("files of %d bytes are read", size)
			}
		}
	}
}
