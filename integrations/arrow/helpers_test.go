package arrow_test

import (
	"bytes"
	"iter"
	"testing"
	"time"

	goarrow "github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// counting returns options under which the test fails if it leaves a record's memory unreleased.
func counting(t *testing.T) arrow.Options {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	t.Cleanup(func() { allocator.AssertSize(t, 0) })
	return arrow.Options{Allocator: allocator}
}

func scan(t testing.TB, file []byte, opts reader.Options) *reader.Scanner {
	t.Helper()
	f, err := reader.New(bytes.NewReader(file), int64(len(file)))
	check(t, err)
	scanner, err := f.Scan(t.Context(), opts)
	check(t, err)
	t.Cleanup(func() { scanner.Close() })
	return scanner
}

func schemaOf(typ vector.Type) *vector.Schema {
	return &vector.Schema{Fields: []vector.Field{{Name: "c", Type: typ, Nullable: true}}}
}

// oneBatch yields a column of the values.
func oneBatch(t *testing.T, schema *vector.Schema, values ...any) iter.Seq2[*vector.Batch, error] {
	t.Helper()
	builder, err := vector.NewBuilder(schema)
	check(t, err)
	for _, value := range values {
		check(t, builder.Append(value))
	}
	return func(yield func(*vector.Batch, error) bool) { yield(builder.Batch(), nil) }
}

// retainAll reads to the end. The records are released when the test ends.
func retainAll(t *testing.T, records array.RecordReader) (all []goarrow.RecordBatch) {
	t.Helper()
	defer records.Release()
	for records.Next() {
		record := records.RecordBatch()
		record.Retain()
		t.Cleanup(record.Release)
		all = append(all, record)
	}
	check(t, records.Err())
	return all
}

// rowsOf reads records through arrow-go's accessors, into the form of vector.Vector.Value.
func rowsOf(t *testing.T, records []goarrow.RecordBatch) (rows [][]any) {
	t.Helper()
	for _, record := range records {
		check(t, array.ValidateRecordFull(record))
		for i := range int(record.NumRows()) {
			row := make([]any, record.NumCols())
			for j, column := range record.Columns() {
				row[j] = valueOf(record.Schema().Field(j), column, i)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func valueOf(field goarrow.Field, column goarrow.Array, i int) any {
	if column.IsNull(i) {
		return nil
	}
	switch a := column.(type) {
	case *array.Boolean:
		return a.Value(i)
	case *array.Int8:
		return a.Value(i)
	case *array.Int16:
		return a.Value(i)
	case *array.Int32:
		return a.Value(i)
	case *array.Int64:
		return a.Value(i)
	case *array.Uint8:
		return a.Value(i)
	case *array.Uint16:
		return a.Value(i)
	case *array.Uint32:
		return a.Value(i)
	case *array.Uint64:
		return a.Value(i)
	case *array.Float16:
		return vector.Float16(a.Value(i).Uint16())
	case *array.Float32:
		return a.Value(i)
	case *array.Float64:
		return a.Value(i)
	case *array.Decimal128:
		x := a.Value(i)
		sign := uint64(x.HighBits() >> 63)
		return vector.Decimal{Unscaled: vector.Int256{x.LowBits(), uint64(x.HighBits()), sign, sign}, Scale: int(field.Type.(goarrow.DecimalType).GetScale())}
	case *array.Decimal256:
		return vector.Decimal{Unscaled: a.Value(i).Array(), Scale: int(field.Type.(goarrow.DecimalType).GetScale())}
	case *array.String:
		return a.Value(i)
	case *array.StringView:
		return a.Value(i)
	case *array.Binary:
		return append([]byte{}, a.Value(i)...)
	case *array.FixedSizeBinary:
		if name, _ := field.Metadata.GetValue("ARROW:extension:name"); name == "arrow.uuid" {
			return [16]byte(a.Value(i))
		}
		return a.Value(i)
	case *array.Date32:
		return time.Unix(int64(a.Value(i))*24*60*60, 0).UTC() // ToTime overflows a 32-bit int
	case *array.Time32:
		return time.Duration(a.Value(i)) * field.Type.(*goarrow.Time32Type).Unit.Multiplier()
	case *array.Time64:
		return time.Duration(a.Value(i)) * field.Type.(*goarrow.Time64Type).Unit.Multiplier()
	case *array.Timestamp:
		return a.Value(i).ToTime(field.Type.(*goarrow.TimestampType).Unit)
	case *array.MonthDayNanoInterval:
		x := a.Value(i)
		return vector.Interval{Months: uint32(x.Months), Days: uint32(x.Days), Millis: uint32(x.Nanoseconds / 1e6)}
	case *array.Map:
		typ, entries := field.Type.(*goarrow.MapType), []vector.MapEntry{}
		for j, end := a.ValueOffsets(i); j < end; j++ {
			entries = append(entries, vector.MapEntry{Key: valueOf(typ.KeyField(), a.Keys(), int(j)), Value: valueOf(typ.ItemField(), a.Items(), int(j))})
		}
		return entries
	case *array.Duration:
		return time.Duration(a.Value(i)) * field.Type.(*goarrow.DurationType).Unit.Multiplier()
	case *array.Dictionary:
		return valueOf(field, a.Dictionary(), a.GetValueIndex(i))
	case array.ListLike:
		list := []any{}
		for j, end := a.ValueOffsets(i); j < end; j++ {
			list = append(list, valueOf(field.Type.(goarrow.ListLikeType).ElemField(), a.ListValues(), int(j)))
		}
		return list
	default:
		fields := map[string]any{}
		for j, part := range field.Type.(*goarrow.StructType).Fields() {
			fields[part.Name] = valueOf(part, a.(*array.Struct).Field(j), i)
		}
		return fields
	}
}
