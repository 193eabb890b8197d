package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// BenchmarkALP reads one required, uncompressed column, with each reader at its lowest level.
func BenchmarkALP(b *testing.B) {
	b.Run("type=float", func(b *testing.B) { race[float32](b, arrow.PrimitiveTypes.Float32) })
	b.Run("type=double", func(b *testing.B) { race[float64](b, arrow.PrimitiveTypes.Float64) })
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, def, rep []int16) (total int64, numValues int, err error)
}

func race[T float32 | float64](b *testing.B, t arrow.DataType) {
	rng, prices := rand.New(rand.NewPCG(1, 2)), make([]T, 1<<20)
	for i := range prices {
		prices[i] = T(rng.IntN(100_000)) / 100
	}
	builder := array.NewBuilder(memory.DefaultAllocator, t)
	builder.(interface{ AppendValues([]T, []bool) }).AppendValues(prices, nil)
	schema := arrow.NewSchema([]arrow.Field{{Name: "price", Type: t}}, nil)
	encoded := must(encode(array.NewTableFromSlice(schema, [][]arrow.Array{{builder.NewArray()}})))

	buffer := make([]T, 4096)
	for _, r := range []struct {
		name string
		scan func(use func([]T))
	}{
		{"parqvec", func(use func([]T)) {
			f := must(reader.New(bytes.NewReader(encoded), int64(len(encoded))))
			for batch, err := range f.Batches(b.Context(), reader.Options{Threads: 1}) {
				use(must(vector.Values[T](must(batch, err).Column(0))))
			}
		}},
		{"arrow-go", func(use func([]T)) {
			column := must(must(file.NewParquetReader(bytes.NewReader(encoded))).RowGroup(0).Column(0))
			defer column.Close()
			for column.HasNext() {
				_, n, err := column.(batchReader[T]).ReadBatch(int64(len(buffer)), buffer, nil, nil)
				use(buffer[:must(n, err)])
			}
		}},
	} {
		b.Run("reader="+r.name, func(b *testing.B) {
			var got []T
			r.scan(func(values []T) { got = append(got, values...) })
			if !slices.Equal(got, prices) {
				b.Fatal("the values differ")
			}
			for b.Loop() {
				r.scan(func([]T) {})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(prices)), "ns/value")
		})
	}
}
