package arrow_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func streamed(t *testing.T, stream []byte) []goarrow.RecordBatch {
	t.Helper()
	records, err := ipc.NewReader(bytes.NewReader(stream))
	check(t, err)
	return retainAll(t, records)
}

// Equal dictionaries have the same entries in the same order, which is what ranks categories.
func TestRecordsEqualThoseOfPyarrow(t *testing.T) {
	file, err := os.ReadFile("../../testdata/pyarrow_arrow_schema.parquet")
	check(t, err)
	reading, err := os.ReadFile("../../testdata/pyarrow_arrow_schema.arrows")
	check(t, err)
	want := streamed(t, reading)
	for _, opts := range []reader.Options{{Threads: 1}, {Threads: 1, KeepDictionaries: true}, {Threads: 3}} {
		var stream bytes.Buffer
		scanner := scan(t, file, opts)
		check(t, arrow.WriteStream(&stream, scanner.Schema(), scanner.Batches(), counting(t)))
		got := streamed(t, stream.Bytes())
		if len(got) != len(want) {
			t.Fatalf("%d records, want %d", len(got), len(want))
		}
		for i, record := range want {
			for j, column := range record.Columns() {
				if !array.Equal(got[i].Column(j), column) {
					t.Fatalf("%+v, record %d, %s: got %v, want %v", opts, i, record.ColumnName(j), got[i].Column(j), column)
				}
			}
		}
	}
}

// refine makes some strings categorical, and some lists fixed in size.
func refine(rng *rand.Rand, fields []vector.Field) {
	for i := range fields {
		t := &fields[i].Type
		t.Categorical = t.Kind == vector.KindString || t.Kind == vector.KindBinary
		if t.Kind == vector.KindList && rng.IntN(3) > 0 {
			t.Size = 1 + rng.IntN(3)
		}
		refine(rng, t.Fields)
	}
}

// resized gives each list in a value the size of its type.
func resized(rng *rand.Rand, t *vector.Type, value any) any {
	switch v := value.(type) {
	case []any:
		for len(v) < t.Size {
			v = append(v, testfile.RandomRows(rng, &vector.Schema{Fields: t.Fields}, 1)[0][0])
		}
		if t.Size > 0 {
			v = v[:t.Size]
		}
		for i := range v {
			v[i] = resized(rng, &t.Fields[0].Type, v[i])
		}
		return v
	case []vector.MapEntry:
		for i, entry := range v {
			v[i] = vector.MapEntry{Key: resized(rng, &t.Fields[0].Type, entry.Key), Value: resized(rng, &t.Fields[1].Type, entry.Value)}
		}
	case map[string]any:
		for _, field := range t.Fields {
			v[field.Name] = resized(rng, &field.Type, v[field.Name])
		}
	}
	return value
}

func TestRandomCategoricalsAndFixedLists(t *testing.T) {
	for seed := range testfile.Seeds(200) {
		rng := rand.New(rand.NewPCG(seed, 8))
		schema := testfile.RandomSchema(rng)
		refine(rng, schema.Fields)
		rows := testfile.RandomRows(rng, schema, rng.IntN(60))
		for _, row := range rows {
			for i := range row {
				row[i] = inArrow(resized(rng, &schema.Fields[i].Type, row[i]))
			}
		}
		builder, err := vector.NewBuilder(schema)
		check(t, err)
		var stream bytes.Buffer
		check(t, arrow.WriteStream(&stream, schema, func(yield func(*vector.Batch, error) bool) {
			for i, row := range rows {
				check(t, builder.Append(row...))
				if i%25 == 24 || i == len(rows)-1 {
					yield(builder.Batch(), nil)
					builder.Reset()
				}
			}
		}, counting(t)))
		if diff := testfile.Diff(rows, rowsOf(t, streamed(t, stream.Bytes()))); diff != "" {
			t.Fatalf("seed %d, %v: %s", seed, schema, diff)
		}
	}
}

func TestValuesThatContradictTheirType(t *testing.T) {
	list := vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: int32Type}}}
	pair, huge, null := list, list, int32Type
	pair.Size, huge.Size, null.Content = 2, 1<<30, vector.ContentNull
	one := []any{int32(1)}
	for _, c := range []struct {
		stored, stated vector.Type
		values         []any
		want           error
	}{
		{list, pair, []any{one, []any{int32(1), int32(2), int32(3)}}, reader.ErrCorrupt},
		{list, huge, []any{nil, nil}, reader.ErrLimit},
		{int32Type, null, []any{nil, int32(1)}, reader.ErrCorrupt},
	} {
		schema := schemaOf(c.stated)
		err := arrow.WriteStream(io.Discard, schema, func(yield func(*vector.Batch, error) bool) {
			for batch := range oneBatch(t, schemaOf(c.stored), c.values...) {
				yield(batchdata.View(schema, batchdata.Of(batch)), nil)
			}
		}, counting(t))
		if !errors.Is(err, c.want) || !strings.Contains(err.Error(), `column "c"`) {
			t.Errorf("%v: got %v, want %v", c.stated, err, c.want)
		}
	}
}
