package adapt_test

import (
	"bytes"
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

var (
	boolean = vector.Type{Kind: vector.KindBool}
	i8, u8  = vector.Type{Kind: vector.KindInt8}, vector.Type{Kind: vector.KindUint8}
	i16     = vector.Type{Kind: vector.KindInt16}
	u16     = vector.Type{Kind: vector.KindUint16}
	i32     = vector.Type{Kind: vector.KindInt32}
	u32     = vector.Type{Kind: vector.KindUint32}
	i64     = vector.Type{Kind: vector.KindInt64}
	u64     = vector.Type{Kind: vector.KindUint64}
	f32     = vector.Type{Kind: vector.KindFloat32}
	f64     = vector.Type{Kind: vector.KindFloat64}
	text    = vector.Type{Kind: vector.KindString}
	enum    = vector.Type{Kind: vector.KindString, Content: vector.ContentEnum}
	binary  = vector.Type{Kind: vector.KindBinary}
	date    = vector.Type{Kind: vector.KindDate}
	millis  = vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true}
	micros  = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}
	nanos   = vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond, UTC: true}
	int96   = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true, HasNanos: true}
	local   = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond}
)

func decimal(precision, scale int) vector.Type {
	return vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}
}

func fixed(size int) vector.Type { return vector.Type{Kind: vector.KindFixedBinary, Size: size} }

func structOf(fields ...vector.Field) vector.Type {
	return vector.Type{Kind: vector.KindStruct, Fields: fields}
}

func listOf(element vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindList, Fields: []vector.Field{field("element", element)}}
}

func mapOf(key, value vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindMap, Fields: []vector.Field{{Name: "key", Type: key}, field("value", value)}}
}

func field(name string, t vector.Type) vector.Field {
	return vector.Field{Name: name, Type: t, Nullable: true}
}

func schemaOf(fields ...vector.Field) *vector.Schema { return &vector.Schema{Fields: fields} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(data []byte) *reader.File { return must(reader.New(bytes.NewReader(data), int64(len(data)))) }

// read scans a file by a request, with the batch size and dictionaries of opts.
func read(t *testing.T, f *reader.File, r adapt.Request, opts reader.Options) (rows [][]any, err error) {
	t.Helper()
	return readSupplied(t, f, r, nil, opts)
}

func planOf(file *vector.Schema, r adapt.Request, supplied map[string]any) (*adapt.Plan, error) {
	planner, err := adapt.NewPlanner(r)
	if err != nil {
		return nil, err
	}
	return planner.Plan(file, supplied)
}

func readSupplied(t *testing.T, f *reader.File, r adapt.Request, supplied map[string]any, opts reader.Options) (rows [][]any, err error) {
	t.Helper()
	plan, err := planOf(f.Schema(), r, supplied)
	if err != nil {
		return nil, err
	}
	scan, adapter := plan.Options(), plan.NewAdapter()
	scan.BatchSize, scan.KeepDictionaries = opts.BatchSize, opts.KeepDictionaries
	for batch, err := range f.Batches(t.Context(), scan) {
		if batch, err = adapter.Adapt(must(batch, err)); err != nil {
			return nil, err
		}
		if batch.Schema() != r.Schema {
			t.Fatal("the batch has a schema of its own")
		}
		for _, d := range batchdata.Of(batch).Columns {
			checkStorage(t, d, batch.NumRows())
		}
		for row := range batch.Rows() {
			rows = append(rows, row.Values())
		}
	}
	return rows, nil
}

// checkStorage checks what column.Data promises beyond the values.
func checkStorage(t *testing.T, d *column.Data, n int) {
	t.Helper()
	numValid := 0
	for _, word := range d.Valid {
		numValid += bits.OnesCount64(word)
	}
	if d.Len != n || d.Nulls > 0 && numValid != n-d.Nulls || !d.Indexed && d.Width > 0 && len(d.Values) != n*d.Width {
		t.Fatalf("want %d slots: %+v", n, d)
	}
	for i := range n {
		if d.IsNull(i) && !isEmpty(d, i) {
			t.Fatalf("the null slot %d holds something: %+v", i, d)
		}
	}
	if d.Layout == column.List {
		n = int(d.Offsets[n])
	}
	for _, child := range d.Children {
		checkStorage(t, child, n)
	}
}

func isEmpty(d *column.Data, i int) bool {
	switch {
	case d.Indexed:
		return true
	case d.Layout == column.Bits:
		return !column.Bit(d.Bits, i)
	case d.Layout == column.Spans:
		return len(d.Slot(i)) == 0
	case d.Layout == column.List:
		return d.Offsets[i] == d.Offsets[i+1]
	case d.Layout == column.Struct:
		return !slices.ContainsFunc(d.Children, func(child *column.Data) bool { return !child.IsNull(i) })
	default:
		return bytes.Count(d.Slot(i), []byte{0}) == d.Width
	}
}
