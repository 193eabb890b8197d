package reader_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// Columns release their page buffers as they finish a row group, and no batch may still point into one.
func TestWideLocalFiles(t *testing.T) {
	eachSeed(t, 6, func(t *testing.T, rng *rand.Rand) {
		schema := new(vector.Schema)
		for i := range 150 {
			typ := []vector.Type{int32Type, int64Type, stringType, testfile.RandomLeafType(rng)}[rng.IntN(4)]
			schema.Fields = append(schema.Fields, vector.Field{Name: string(rune('一' + i)), Type: typ, Nullable: rng.IntN(2) == 0})
		}
		rows, options := testfile.RandomRows(rng, schema, 600), testfile.RandomOptions(rng, schema)
		options.RowGroupRows = 300
		for name, column := range options.Columns {
			column.Codec, column.PageValues = []testfile.Codec{testfile.Uncompressed, testfile.Snappy}[rng.IntN(2)], 100+rng.IntN(600)
			options.Columns[name] = column
		}
		path := filepath.Join(t.TempDir(), "wide.parquet")
		if err := os.WriteFile(path, testfile.Write(schema, rows, options), 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := reader.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		for _, keep := range []bool{false, true} {
			opts := reader.Options{KeepDictionaries: keep, Offset: int64(rng.IntN(200))}
			wantRows(t, f, opts, rows[opts.Offset:])
		}
	})
}
