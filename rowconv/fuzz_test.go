package rowconv_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// FuzzStream reads any bytes as a stream of rows of one of some schemas. The rows
// that pass must be the stream's own bytes, and keep their values through a batch and back.
func FuzzStream(f *testing.F) {
	rng := rand.New(rand.NewPCG(4, 4))
	schemas := make([]*vector.Schema, 40)
	for i := range schemas {
		schema, values := randomTable(rng, 2)
		schemas[i] = schema
		f.Add(uint8(i), streamOf(f, must(rowsOf(build(f, schema, values...)))))
	}
	f.Fuzz(func(t *testing.T, which uint8, stream []byte) {
		schema := schemas[int(which)%len(schemas)]
		rows, err := readAll(must(rowconv.NewReader(bytes.NewReader(stream), schema)))
		if err != nil {
			wantError(t, err, reader.ErrCorrupt, "")
		}
		if rest, ok := bytes.CutPrefix(stream, streamOf(t, rows)); !ok || (len(rest) == 0) != (err == nil) {
			t.Fatalf("%d rows leave %d bytes of the stream, with the error %v", len(rows), len(rest), err)
		}
		batcher := must(rowconv.NewBatcher(schema))
		for _, row := range rows {
			if err := batcher.Append(must(rowconv.NewRow(schema, row.Bytes()))); err != nil {
				wantError(t, err, reader.ErrCorrupt, "")
			}
		}
		again, err := rowsOf(batcher.Batch())
		check(t, err)
		if diff := testfile.Diff(valuesOf(batcher.Batch()), valuesOf(batchOf(t, schema, again))); diff != "" {
			t.Fatal(diff)
		}
	})
}
