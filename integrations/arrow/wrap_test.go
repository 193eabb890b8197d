package arrow_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestRecordsShareBuffersUnlessGivenAnAllocator(t *testing.T) {
	schema, rows := schemaOf(vector.Type{Kind: vector.KindInt64}), make([][]any, 3000)
	for i := range rows {
		rows[i] = []any{int64(i)}
	}
	layout := testfile.ColumnOptions{Codec: testfile.Snappy, Encoding: testfile.RLEDictionary, PageValues: 700}
	file := testfile.Write(schema, rows, testfile.Options{Default: layout, RowGroupRows: 1000})
	for _, opts := range []arrow.Options{{}, counting(t)} {
		scanner := scan(t, file, reader.Options{BatchSize: 250})
		var addresses []*int64
		batches := func(yield func(*vector.Batch, error) bool) {
			for batch, err := range scanner.Batches() {
				check(t, err)
				values, err := vector.Values[int64](batch.Column(0))
				addresses = append(addresses, &values[0])
				yield(batch, err)
			}
		}
		records, err := arrow.NewRecordReader(scanner.Schema(), batches, opts)
		check(t, err)
		kept := retainAll(t, records)
		scanner.Close()
		for i, record := range kept {
			if isShared := &record.Column(0).(*array.Int64).Int64Values()[0] == addresses[i]; isShared != (opts.Allocator == nil) {
				t.Errorf("with the allocator %T, record %d shares its values: %v", opts.Allocator, i, isShared)
			}
		}
		if diff := testfile.Diff(rows, rowsOf(t, kept)); diff != "" {
			t.Error(diff)
		}
	}
}
