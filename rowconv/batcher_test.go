package rowconv_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func TestUnfitValuesAddNothing(t *testing.T) {
	half, single := typeOf(vector.KindFloat16), typeOf(vector.KindFloat32)
	for _, c := range []struct {
		from, to vector.Type
		value    any
		want     string
	}{
		{int16Type, typeOf(vector.KindUint8), int16(256), "256"},
		{int16Type, typeOf(vector.KindUint8), int16(-1), "-1"},
		{int64Type, typeOf(vector.KindUint32), int64(1 << 32), "4294967296"},
		{decimal(20), typeOf(vector.KindUint64), must(vector.ParseDecimal("-1")), "-1"},
		{decimal(20), typeOf(vector.KindUint64), must(vector.ParseDecimal("18446744073709551616")), "18446744073709551616"},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond}, millisType, time.UnixMicro(1001), "1001 microseconds"},
		{single, half, float32(0.1), "0.1"},
		{single, half, float32(65536), "65536"},
		{single, half, float32(1e-30), "1e-30"},
	} {
		good := []any{"kept", []any{nil}}
		rows := must(rowsOf(build(t, schemaOf(stringType, typeOf(vector.KindList, c.from)), good, []any{"dropped", []any{nil, c.value}})))
		b := must(rowconv.NewBatcher(schemaOf(stringType, typeOf(vector.KindList, c.to))))
		check(t, b.Append(rows[0]))
		wantError(t, b.Append(rows[1]), reader.ErrCorrupt, "UnsafeRow's "+c.want)
		check(t, b.Append(rows[0]))
		if diff := testfile.Diff([][]any{good, good}, valuesOf(b.Batch())); diff != "" {
			t.Errorf("%v: %s", c.to, diff)
		}
	}
}

func TestNullInRequiredField(t *testing.T) {
	b := must(rowconv.NewBatcher(&vector.Schema{Fields: []vector.Field{{Name: "id", Type: int64Type}}}))
	row := must(rowsOf(build(t, schemaOf(int64Type), []any{nil})))[0]
	wantError(t, b.Append(row), reader.ErrCorrupt, `column "id": null`)
}

func TestEveryFloat16ComesBack(t *testing.T) {
	var want [][]any
	for h := range 1 << 16 {
		want = append(want, []any{vector.Float16(h)})
	}
	schema := schemaOf(typeOf(vector.KindFloat16))
	for i, h := range must(vector.Values[vector.Float16](batchOf(t, schema, must(rowsOf(build(t, schema, want...)))).Column(0))) {
		if int(h) != i {
			t.Fatalf("%#x came back as %#x", i, h)
		}
	}
}

func TestRowsOfOtherSchemas(t *testing.T) {
	rng, refused := rand.New(rand.NewPCG(3, 3)), 0
	for range 1000 {
		schema, values := randomTable(rng, 1)
		b := must(rowconv.NewBatcher(testfile.RandomSchema(rng)))
		if err := b.Append(must(rowsOf(build(t, schema, values...)))[0]); err != nil {
			wantError(t, err, reader.ErrCorrupt, "")
			refused += 1 - b.Len()
		}
	}
	// A few rows fit two schemas, as those of an int64 and a float64 do.
	if refused < 950 {
		t.Errorf("only %d rows were refused", refused)
	}
}
