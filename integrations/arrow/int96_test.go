package arrow_test

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestInt96LosesNothing(t *testing.T) {
	first, last := time.Unix(0, math.MinInt64).UTC(), time.Unix(0, math.MaxInt64).UTC()
	fine, far := time.Unix(-5, 123_456_789).UTC(), time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC)
	for _, c := range []struct {
		value time.Time
		nanos bool
		want  error
	}{
		{far, false, nil}, {far, true, reader.ErrLimit}, {fine, false, reader.ErrUnsupported}, {fine, true, nil},
		{first, true, nil}, {first.Add(-1), true, reader.ErrLimit}, {last, true, nil}, {last.Add(1), true, reader.ErrLimit},
	} {
		rows := [][]any{{nil}, {c.value}, {time.Unix(1, 0).UTC()}}
		file := testfile.Write(schemaOf(vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}), rows,
			testfile.Options{Default: testfile.ColumnOptions{Int96: true, Encoding: testfile.RLEDictionary}})
		for _, keep := range []bool{false, true} {
			var stream bytes.Buffer
			scanner := scan(t, file, reader.Options{KeepDictionaries: keep})
			err := arrow.WriteStream(&stream, scanner.Schema(), scanner.Batches(), arrow.Options{Int96Nanos: c.nanos})
			if !errors.Is(err, c.want) || err != nil && !strings.Contains(err.Error(), "Int96Nanos") {
				t.Fatalf("%+v: got %v", c, err)
			}
			if err != nil {
				continue
			}
			if diff := testfile.Diff(rows, rowsOf(t, streamed(t, stream.Bytes()))); diff != "" {
				t.Errorf("%+v: %s", c, diff)
			}
		}
	}
}
