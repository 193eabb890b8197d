package arrow_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/text/schematext"
	"github.com/parqvec/parqvec/reader"
)

func TestNestingInAStream(t *testing.T) {
	for _, c := range []struct {
		opening, innermost string
		most               int
	}{{"list<", "int64", 63}, {"struct<s: ", "int64", 63}, {"list<", "map<string, int64>", 61}} {
		for _, depth := range []int{c.most, c.most + 1, 400} {
			schema, err := schematext.Parse("deep: " + strings.Repeat(c.opening, depth) + c.innermost + strings.Repeat(">", depth))
			check(t, err)
			records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, nil), arrow.Options{})
			check(t, err)
			if !records.Next() || !records.RecordBatch().Column(0).IsNull(0) {
				t.Errorf("%d of %s gave no record: %v", depth, c.opening, records.Err())
			}
			records.Release()

			var stream bytes.Buffer
			err = arrow.WriteStream(&stream, schema, oneBatch(t, schema, nil), arrow.Options{})
			if depth > c.most {
				if !errors.Is(err, reader.ErrLimit) || !strings.Contains(err.Error(), `"deep"`) {
					t.Errorf("%d of %s: got %v", depth, c.opening, err)
				}
				continue
			}
			check(t, err)
			read, err := ipc.NewReader(&stream)
			check(t, err)
			if record, err := read.Read(); err != nil || !record.Column(0).IsNull(0) {
				t.Errorf("%d of %s did not come back: %v", depth, c.opening, err)
			}
			if _, err := read.Read(); !errors.Is(err, io.EOF) {
				t.Errorf("got %v at the end", err)
			}
			read.Release()
		}
	}
}

func TestMapsWithinMaps(t *testing.T) {
	for depth, want := range map[int]error{12: nil, 13: reader.ErrLimit} {
		schema, err := schematext.Parse("m: " + strings.Repeat("map<string, list<", depth) + "int64" + strings.Repeat(">>", depth))
		check(t, err)
		if err := arrow.WriteStream(io.Discard, schema, oneBatch(t, schema, nil), arrow.Options{}); !errors.Is(err, want) {
			t.Errorf("a stream of %d maps: got %v", depth, err)
		}
		records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, nil), arrow.Options{})
		if !errors.Is(err, want) {
			t.Errorf("records of %d maps: got %v", depth, err)
		}
		if err == nil {
			records.Release()
		}
	}
}
