// The race detector turns off the compiler's allocation-free append of zeros.
//go:build !race

package rowconv_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
)

func TestNoAllocationOnceWarm(t *testing.T) {
	for seed := range uint64(40) {
		schema, values := randomTable(rand.New(rand.NewPCG(seed, 2)), 100)
		f := openBytes(testfile.Write(schema, values, testfile.Options{Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}}))
		var stream bytes.Buffer
		p, w := must(rowconv.NewProjection(schema)), rowconv.NewWriter(&stream)
		r, batcher := must(rowconv.NewReader(&stream, schema)), must(rowconv.NewBatcher(schema))
		for batch, err := range f.Batches(t.Context(), reader.Options{KeepDictionaries: true}) {
			check(t, err)
			allocs := testing.AllocsPerRun(3, func() {
				for row, err := range p.Rows(batch) {
					check(t, err)
					check(t, w.Write(row))
				}
				check(t, w.Flush())
				batcher.Reset()
				for batcher.Len() < batch.NumRows() {
					check(t, batcher.Append(must(r.Next())))
				}
			})
			if allocs > 0 {
				t.Errorf("seed %d: %v allocations for a batch of\n%v", seed, allocs, schema)
			}
		}
	}
}
