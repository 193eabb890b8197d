package reader_test

import (
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// Long stretches without a null have their definition levels counted, not stored. A rare null ends that in mid-batch.
func TestListsWithRareNulls(t *testing.T) {
	t.Parallel()
	number := vector.Type{Kind: vector.KindInt64}
	schema := schemaOf(field("keep", number), field("list", listOf(number)), field("point", structOf(field("x", number))))
	eachSeed(t, 40, func(t *testing.T, rng *rand.Rand) {
		passes := make([]bool, 1500)
		rows := makeRows(len(passes), func(i int) []any {
			list := make([]any, 1+rng.IntN(12))
			for j := range list {
				list[j] = int64(i + j)
			}
			row := []any{int64(0), list, map[string]any{"x": int64(i)}}
			passes[i] = i/200%2 == 0 || rng.IntN(2) == 0
			if passes[i] {
				row[0] = int64(1)
			}
			switch rng.IntN(1000) {
			case 0:
				row[1], row[2] = nil, nil
			case 1:
				row[1], row[2] = []any{}, map[string]any{"x": nil}
			case 2:
				list[0] = nil
			}
			return row
		})
		column := testfile.ColumnOptions{PageValues: 100 + rng.IntN(6000), PageV2: rng.IntN(2) == 0}
		f := open(t, testfile.Write(schema, rows, testfile.Options{Default: column, RowGroupRows: 1000}))
		wantRows(t, f, randomBatching(rng), rows)
		opts := randomBatching(rng)
		opts.Filter = where(t, "keep = 1").Filter
		chooseRows(rng, &opts, len(rows))
		wantChosen(t, f, opts, rows, chosen(opts, len(rows), func(i int) bool { return passes[i] }))
	})
}
