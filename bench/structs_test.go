package bench

import (
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

const embeddingLength = 384

func embeddings(t *table) {
	var values leafBuilder[float32]
	for range t.numRows {
		values.list(embeddingLength, func(int) float32 { return t.Float32() })
	}
	list := testfile.Group(testfile.Repeated, "list", testfile.Leaf(testfile.Required, "element", float32Type))
	t.add("vector", testfile.ListGroup(testfile.Optional, "vector", list), plain, values.column())
}

// BenchmarkEmbeddings fills a struct whose one field is a long list.
func BenchmarkEmbeddings(b *testing.B) {
	recipe, path := file{"embeddings", embeddings, testfile.Uncompressed, 20_000}, filepath.Join(b.TempDir(), "embeddings.parquet")
	recipe.write(b, path, recipe.numRows)
	f := open(b, path)
	defer f.Close()
	b.Run("field=slice", func(b *testing.B) { benchmarkRows[struct{ Vector []float32 }](b, f) })
	b.Run("field=array", func(b *testing.B) { benchmarkRows[struct{ Vector [embeddingLength]float32 }](b, f) })
}

func benchmarkRows[T any](b *testing.B, f *reader.File) {
	b.ReportAllocs()
	for b.Loop() {
		for _, err := range reader.Rows[T](b.Context(), f, reader.Options{Threads: 1}) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
}
