package rowconv_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

var (
	int16Type  = typeOf(vector.KindInt16)
	int64Type  = typeOf(vector.KindInt64)
	stringType = typeOf(vector.KindString)
	millisType = vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}
)

func fromHex(words string) []byte {
	return must(hex.DecodeString(strings.Join(strings.Fields(words), "")))
}

func TestWorkedExample(t *testing.T) {
	schema := schemaOf(typeOf(vector.KindInt32), stringType, decimal(20), typeOf(vector.KindList, int16Type))
	want := fromHex(`0400000000000000 ffffffff00000000 0200000028000000 0000000030000000 1800000040000000 6869000000000000
		0000000000000000 0000000000000000 0200000000000000 0200000000000000 0100000000000000`)
	row := must(rowsOf(build(t, schema, []any{int32(-1), "hi", nil, []any{int16(1), nil}})))[0]
	if !bytes.Equal(row.Bytes(), want) || row.Hash() != 1734270735 || row.NumFields() != 4 {
		t.Errorf("got %x with hash %d and %d fields", row.Bytes(), row.Hash(), row.NumFields())
	}
	view := must(rowconv.NewRow(schema, want))
	clone := view.Clone()
	want[8]--
	if view.Equal(row) || !clone.Equal(row) {
		t.Error("a view must follow its bytes, and a clone must not")
	}
}

func TestLayoutsThatSparkRefuses(t *testing.T) {
	for _, c := range []struct {
		typ   vector.Type
		value any
		words string // after the bitmap
	}{
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond}, time.Unix(0, 258), "0201000000000000"},
		{vector.Type{Kind: vector.KindTime, Unit: time.Millisecond}, 258 * time.Millisecond, "0201000000000000"},
		{typeOf(vector.KindFloat16), vector.Float16(0x3c00), "0000803f00000000"},
		{typeOf(vector.KindUUID), [16]byte{0: 1, 15: 2}, "1000000010000000 0100000000000000 0000000000000002"},
		{typeOf(vector.KindInterval), vector.Interval{Months: 1, Days: 2, Millis: 3}, "0c00000010000000 0100000002000000 0300000000000000"},
		{decimal(39), must(vector.ParseDecimal("128")), "0200000010000000 0080000000000000" + strings.Repeat("00", 24)},
	} {
		row := must(rowsOf(build(t, schemaOf(c.typ), []any{c.value})))[0]
		if got := row.Bytes()[8:]; !bytes.Equal(got, fromHex(c.words)) {
			t.Errorf("%v: got %x, want %s", c.typ, got, c.words)
		}
	}
}

type getters interface {
	IsNull(int) bool
	Bool(int) bool
	Int8(int) int8
	Int16(int) int16
	Int32(int) int32
	Int64(int) int64
	Float32(int) float32
	Float64(int) float64
	Decimal(i, precision, scale int) vector.Decimal
	Binary(int) []byte
	String(int) string
	Struct(i, numFields int) rowconv.UnsafeRow
	Array(int) rowconv.Array
	Map(int) rowconv.Map
}

var halves = func() map[uint32]vector.Float16 {
	halves := make(map[uint32]vector.Float16)
	for h := range 1 << 16 {
		halves[math.Float32bits(vector.Float16(h).Float32())] = vector.Float16(h)
	}
	return halves
}()

// get reads a value with the getter that the package's table names, in the form of vector.Vector.Value.
func get(g getters, i int, t vector.Type) any {
	if g.IsNull(i) {
		return nil
	}
	switch t.Kind {
	case vector.KindBool:
		return g.Bool(i)
	case vector.KindInt8:
		return g.Int8(i)
	case vector.KindInt16:
		return g.Int16(i)
	case vector.KindInt32:
		return g.Int32(i)
	case vector.KindInt64:
		return g.Int64(i)
	case vector.KindUint8:
		return uint8(g.Int16(i))
	case vector.KindUint16:
		return uint16(g.Int32(i))
	case vector.KindUint32:
		return uint32(g.Int64(i))
	case vector.KindUint64:
		return g.Decimal(i, 20, 0).Unscaled[0]
	case vector.KindFloat16:
		return halves[math.Float32bits(g.Float32(i))]
	case vector.KindFloat32:
		return g.Float32(i)
	case vector.KindFloat64:
		return g.Float64(i)
	case vector.KindDecimal:
		return g.Decimal(i, t.Precision, t.Scale)
	case vector.KindString:
		return g.String(i)
	case vector.KindUUID:
		return [16]byte(g.Binary(i))
	case vector.KindDate:
		return time.Unix(int64(g.Int32(i))*86400, 0).UTC()
	case vector.KindTime:
		return time.Duration(g.Int64(i)) * t.Unit
	case vector.KindTimestamp:
		if t.Unit == time.Nanosecond {
			return time.Unix(0, g.Int64(i)).UTC()
		}
		return time.UnixMicro(g.Int64(i)).UTC()
	case vector.KindInterval:
		b, order := g.Binary(i), binary.LittleEndian
		return vector.Interval{Months: order.Uint32(b), Days: order.Uint32(b[4:]), Millis: order.Uint32(b[8:])}
	case vector.KindList:
		list := make([]any, g.Array(i).Len())
		for j := range list {
			list[j] = get(g.Array(i), j, t.Fields[0].Type)
		}
		return list
	case vector.KindMap:
		m := g.Map(i)
		entries := make([]vector.MapEntry, m.Len())
		for j := range entries {
			entries[j] = vector.MapEntry{Key: get(m.Keys(), j, t.Fields[0].Type), Value: get(m.Values(), j, t.Fields[1].Type)}
		}
		return entries
	case vector.KindStruct:
		fields := make(map[string]any)
		for j, field := range t.Fields {
			fields[field.Name] = get(g.Struct(i, len(t.Fields)), j, field.Type)
		}
		return fields
	default:
		return g.Binary(i)
	}
}

func getAll(schema *vector.Schema, rows ...rowconv.UnsafeRow) [][]any {
	values := make([][]any, len(rows))
	for r, row := range rows {
		for i, field := range schema.Fields {
			values[r] = append(values[r], get(row, i, field.Type))
		}
	}
	return values
}

func TestGettersOfNulls(t *testing.T) {
	schema := schemaOf(stringType, decimal(30), typeOf(vector.KindList, int64Type),
		typeOf(vector.KindMap, int64Type, int64Type), typeOf(vector.KindStruct, int64Type))
	row := must(rowsOf(build(t, schema, make([]any, 5))))[0]
	if row.String(0) != "" || row.Decimal(1, 30, 0) != (vector.Decimal{}) ||
		row.Array(2).Len() != 0 || row.Map(3).Len() != 0 || row.Struct(4, 1).NumFields() != 0 {
		t.Errorf("a null of %x is not zero or empty", row.Bytes())
	}
}

func TestBadRows(t *testing.T) {
	list, pairs := typeOf(vector.KindList, stringType), typeOf(vector.KindMap, int16Type, int16Type)
	for _, c := range []struct {
		typ         vector.Type
		words, want string // the words follow a bitmap without nulls
	}{
		{int64Type, "", "too short for 1 fields"},
		{int64Type, "0000000000000000 00", "16 bytes of 17"},
		{int16Type, "ffffffff00000000", `column "c0": a slot of int16`},
		{typeOf(vector.KindBool), "0200000000000000", "a slot of bool"},
		{stringType, "0900000010000000 0000000000000000", "passes the end"},
		{stringType, "ffffffff10000000", "passes the end"},
		{stringType, "0800000008000000", "belongs at 16"},
		{typeOf(vector.KindUUID), "0800000010000000 0000000000000000", "uuid has 8 bytes"},
		{decimal(20), "1100000010000000" + strings.Repeat("00", 24), "has 17 bytes"},
		{list, "0000000010000000", "has no count"},
		{list, "0800000010000000 0000000000000080", "too short for 9223372036854775808 elements"},
		{list, "2800000010000000 0200000000000000 0000000000000000 0100000020000000 0100000020000000 6100000000000000", "belongs at 40"},
		{pairs, "0800000010000000 ffffffffffffffff", "too short for keys"},
		{pairs, "2800000010000000 0800000000000000 0000000000000000 0100000000000000" + strings.Repeat("00", 16), "0 keys and 1 values"},
	} {
		_, err := rowconv.NewRow(schemaOf(c.typ), fromHex("0000000000000000"+c.words))
		wantError(t, err, reader.ErrCorrupt, c.want)
	}
}

// A changed row is refused, or else every getter and the way back work on it.
func TestMutatedRows(t *testing.T) {
	var accepted, refused int
	for seed := range testfile.Seeds(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		schema, values := randomTable(rng, 5)
		rows, batcher := must(rowsOf(build(t, schema, values...))), must(rowconv.NewBatcher(schema))
		for range 100 {
			b := bytes.Clone(rows[rng.IntN(len(rows))].Bytes())
			switch at := rng.IntN(len(b)); rng.IntN(4) {
			case 0:
				b = b[:at]
			case 1:
				b[at] ^= 1 << rng.IntN(8)
			case 2:
				b[at&^3] += byte(8 * (rng.IntN(5) - 2))
			default:
				copy(b[at&^7:][:8], b[rng.IntN(len(b))&^7:])
			}
			row, err := rowconv.NewRow(schema, b)
			if err != nil {
				wantError(t, err, reader.ErrCorrupt, "")
				refused++
				continue
			}
			accepted++
			want := getAll(schema, row)
			batcher.Reset()
			if err := batcher.Append(row); err != nil {
				wantError(t, err, reader.ErrCorrupt, "column")
			} else if diff := testfile.Diff(want, valuesOf(batcher.Batch())); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
		}
	}
	if accepted == 0 || refused == 0 {
		t.Errorf("%d rows were accepted and %d refused", accepted, refused)
	}
}
