package reader_test

import (
	"fmt"
	"testing"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// Batches point into pages, dictionaries, read buffers and their own buffers. Once retained,
// all must outlive the scan.
func TestRetainedBatchesOutliveTheirScan(t *testing.T) {
	schema := schemaOf(vector.Field{Name: "n", Type: int64Type}, field("s", stringType), field("l", listOf(int32Type)))
	rows := makeRows(6000, func(i int) []any {
		return []any{int64(i), fmt.Sprint("value ", i/3), []any{int32(i), nil}}
	})
	for _, codec := range []testfile.Codec{testfile.Uncompressed, testfile.Snappy} {
		for i, encoding := range []testfile.Encoding{testfile.Plain, testfile.RLEDictionary, testfile.DeltaByteArray} {
			layout := testfile.ColumnOptions{Codec: codec, Encoding: encoding, PageValues: 700, PageV2: i == 0}
			f := open(t, testfile.Write(schema, rows, testfile.Options{Default: layout, RowGroupRows: 2500}))
			for _, opts := range []reader.Options{{BatchSize: 200}, {BatchSize: 200, KeepDictionaries: true}} {
				var kept []*column.Retained
				for batch, err := range f.Batches(t.Context(), opts) {
					if err != nil {
						t.Fatal(err)
					}
					r := new(column.Retained)
					r.Retain(batchdata.Of(batch), 1<<30)
					if spans := batchdata.Of(batch).Columns[1].Values; &spans[0] != &r.Columns[1].Values[0] && encoding == testfile.RLEDictionary {
						t.Fatalf("%v, %v: decoded values were copied", codec, encoding)
					}
					kept = append(kept, r)
				}
				var got [][]any
				for _, r := range kept {
					got = append(got, rowsOf(batchdata.View(f.Schema(), &r.Batch))...)
					r.Release()
				}
				if diff := testfile.Diff(rows, got); diff != "" {
					t.Errorf("%v, %v, %+v: %s", codec, encoding, opts, diff)
				}
			}
		}
	}
}
