package rowconv_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// lineitem returns a batch with the widths and string lengths of TPC-H's largest table.
func lineitem(b *testing.B) *vector.Batch {
	rng, int32Type := rand.New(rand.NewPCG(1, 1)), typeOf(vector.KindInt32)
	schema := schemaOf(slices.Concat(slices.Repeat([]vector.Type{int64Type}, 7),
		slices.Repeat([]vector.Type{int32Type}, 4), slices.Repeat([]vector.Type{stringType}, 5))...)
	rows := make([][]any, 4096)
	for i := range rows {
		rows[i] = slices.Concat(slices.Repeat([]any{rng.Int64()}, 7), slices.Repeat([]any{rng.Int32()}, 4))
		for _, lengths := range [][2]int{{1, 1}, {1, 1}, {4, 17}, {3, 7}, {10, 43}} {
			rows[i] = append(rows[i], strings.Repeat("x", lengths[0]+rng.IntN(lengths[1]-lengths[0]+1)))
		}
	}
	return build(b, schema, rows...)
}

func BenchmarkConvert(b *testing.B) {
	batch := lineitem(b)
	p, batcher := must(rowconv.NewProjection(batch.Schema())), must(rowconv.NewBatcher(batch.Schema()))
	rows, size := must(convert(p, batch)), 0
	for _, row := range rows {
		size += len(row.Bytes())
	}
	run := func(name string, pass func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			pass(b)
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				pass(b)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(rows)), "ns/row")
		})
	}
	run("to=rows", func(b *testing.B) {
		for _, err := range p.Rows(batch) {
			if err != nil {
				b.Fatal(err)
			}
		}
	})
	run("to=batch", func(b *testing.B) {
		batcher.Reset()
		for _, row := range rows {
			if err := batcher.Append(row); err != nil {
				b.Fatal(err)
			}
		}
	})
}
