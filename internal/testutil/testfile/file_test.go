package testfile

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/vector"
)

var int32Type = vector.Type{Kind: vector.KindInt32}

func expect(t *testing.T, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func listField(name string, element vector.Field) vector.Field {
	return vector.Field{Name: name, Nullable: true, Type: vector.Type{Kind: vector.KindList, Fields: []vector.Field{element}}}
}

func TestRowsAndLevelsGiveTheSameFile(t *testing.T) {
	element := vector.Field{Name: "element", Nullable: true, Type: int32Type}
	schema := &vector.Schema{Fields: []vector.Field{listField("m", listField("element", element))}}
	rows := [][]any{
		{[]any{[]any{int32(1), nil}, nil, []any{}, []any{int32(2)}}},
		{nil},
		{[]any{}},
	}
	inner := ListGroup(Optional, "element", Group(Repeated, "list", Leaf(Optional, "element", int32Type)))
	nodes := []Node{ListGroup(Optional, "m", Group(Repeated, "list", inner))}
	column := Column{Rep: []uint16{0, 2, 1, 1, 1, 0, 0}, Def: []uint16{5, 4, 2, 3, 5, 0, 1}, Values: []int32{1, 2}}
	expect(t, "file", WriteColumns(nodes, []Column{column}, Options{}), Write(schema, rows, Options{}))
}

func TestPagesAndRowGroups(t *testing.T) {
	nodes := []Node{Leaf(Repeated, "n", int32Type)}
	column := Column{Rep: []uint16{0, 1, 1, 0, 0, 1, 0}, Values: []int32{1, 2, 3, 4, 5, 6, 7}}
	for want, columnOpts := range map[string]ColumnOptions{
		"0:3 plain, 0:3 plain, 1:1 plain":                                         {PageValues: 2},
		"0:2 plain, 0:2 plain, 0:2 plain, 1:1 plain":                              {PageValues: 2, SplitRows: true},
		"0:6 plain, 1:1 plain":                                                    {Encoding: DeltaByteArray},
		"0:3 plain, 0:3 rle_dictionary, 0:3 plain, 1:1 plain, 1:1 rle_dictionary": {PageValues: 2, Encoding: RLEDictionary, DictionaryLimit: 3},
	} {
		var pages []string
		WriteColumns(nodes, []Column{column}, Options{Default: columnOpts, RowGroupRows: 3, BendPage: func(p *Page) {
			pages = append(pages, fmt.Sprintf("%d:%d %v", p.RowGroup, p.TypeHeader()[1], p.encoding))
		}})
		expect(t, "pages", want, strings.Join(pages, ", "))
	}
	expect(t, "row groups", []int{0, 3, 0, 1, 0}, rowGroupSizes(4, &Options{RowGroupRows: 3, EmptyRowGroups: true}))
}

func TestBentPageGetsItsSizesAndCRC(t *testing.T) {
	file := WriteColumns([]Node{Leaf(Optional, "n", int32Type)}, []Column{{Values: []int32{1}}}, Options{
		Default: ColumnOptions{PageV2: true, Codec: Snappy, CRC: true},
		BendPage: func(p *Page) {
			p.Values = append(p.Values, 0xee)
			p.TypeHeader()[7] = false
			p.TypeHeader()[6] = nil
		},
	})
	body := []byte{3, 1, 1, 0, 0, 0, 0xee}
	header := Struct{
		1: int32(3), 2: int32(7), 3: int32(7), 4: int32(crc32.ChecksumIEEE(body)),
		8: Struct{1: int32(1), 2: int32(0), 3: int32(1), 4: int32(0), 5: int32(2), 7: false},
	}
	want := slices.Concat([]byte(magic), header.Encode(), body)
	expect(t, "page", want, file[:len(want)])
}

func TestBounds(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		typ      vector.Type
		values   any
		min, max string
		order    any // of pages of one value; nil for no column index
	}{
		{int32Type, []int32{-1, 1}, "ffffffff", "01000000", ascending},
		{vector.Type{Kind: vector.KindUint32}, []int32{-1, 1}, "01000000", "ffffffff", descending},
		{vector.Type{Kind: vector.KindFloat32}, []float32{nan, 0}, "00000080", "00000000", nil},
		{vector.Type{Kind: vector.KindString}, [][]byte{{0x7f}, {}, {0x80}}, "", "80", unordered},
		{vector.Type{Kind: vector.KindDecimal, Precision: 5}, [][]byte{{0xff, 0}, {0x80}, {0x7f}, {1, 0}}, "ff00", "0100", ascending},
	} {
		var stats Struct
		var order any
		WriteColumns([]Node{Leaf(Required, "n", c.typ)}, []Column{{Values: c.values}}, Options{
			Default:    ColumnOptions{Statistics: true, PageIndex: true, PageValues: 1, Decimal: DecimalByteArray},
			BendIndex:  func(_ string, _ int, columnIndex, _ Struct) { order = columnIndex[4] },
			BendFooter: func(footer Struct) { stats = footer.At(4, 0, 1, 0, 3, 12) },
		})
		expect(t, c.typ.String(), []any{c.min, c.max, c.order}, []any{fmt.Sprintf("%x", stats[6]), fmt.Sprintf("%x", stats[5]), order})
	}
}

func TestRandomFilesAreSeededAndFitTheirSchema(t *testing.T) {
	draw := func(seed uint64) []byte {
		rng := rand.New(rand.NewPCG(seed, 0))
		schema := RandomSchema(rng)
		rows := RandomRows(rng, schema, rng.IntN(60))
		builder := must(vector.NewBuilder(schema))
		var built [][]any
		for i, row := range rows {
			if err := builder.Append(row...); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			built = append(built, builder.Batch().Row(i).Values())
		}
		if diff := Diff(rows, built); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
		return Write(schema, rows, RandomOptions(rng, schema))
	}
	for seed := range uint64(100) {
		if first, second := draw(seed), draw(seed); !bytes.Equal(first, second) {
			t.Errorf("seed %d gave two different files", seed)
		}
	}
}

func TestDiff(t *testing.T) {
	if Diff([][]any{{0.0}}, [][]any{{math.Copysign(0, -1)}}) == "" || Diff([][]any{{0.0}}, nil) == "" {
		t.Error("Diff missed a sign or a row")
	}
}

func BenchmarkWriteColumns(b *testing.B) {
	const numValues = 1 << 20
	rng := rand.New(rand.NewPCG(1, 1))
	numbers, texts := make([]int64, numValues), make([][]byte, numValues)
	for i := range numbers {
		numbers[i] = rng.Int64N(5000)
		texts[i] = fmt.Append(nil, "customer#", numbers[i])
	}
	nodes := []Node{Leaf(Optional, "n", vector.Type{Kind: vector.KindInt64}), Leaf(Required, "s", vector.Type{Kind: vector.KindString})}
	for _, encoding := range []Encoding{Plain, RLEDictionary, DeltaBinaryPacked, DeltaByteArray} {
		b.Run("encoding="+encoding.String(), func(b *testing.B) {
			b.ReportAllocs()
			opts := Options{Default: ColumnOptions{Encoding: encoding, Codec: Snappy, Statistics: true}}
			for b.Loop() {
				b.SetBytes(int64(len(WriteColumns(nodes, []Column{{Values: numbers}, {Values: texts}}, opts))))
			}
		})
	}
}
