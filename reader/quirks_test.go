package reader_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A quirk changes options so that a file is written as some real writer would write it.
type quirk func(*testfile.Options)

func inColumns(set func(*testfile.ColumnOptions)) quirk {
	return func(opts *testfile.Options) {
		for name, column := range opts.Columns {
			set(&column)
			opts.Columns[name] = column
		}
	}
}

func inPages(bend func(*testfile.Page), types ...testfile.PageType) quirk {
	return func(opts *testfile.Options) {
		opts.BendPage = func(p *testfile.Page) {
			if slices.Contains(types, p.Type) || types == nil && p.Type != testfile.DictionaryPage {
				bend(p)
			}
		}
	}
}

func inFooter(bend func(footer testfile.Struct)) quirk {
	return func(opts *testfile.Options) { opts.BendFooter = bend }
}

func inChunks(bend func(meta testfile.Struct)) quirk {
	return inFooter(func(footer testfile.Struct) {
		for i := range footer[4].(testfile.List) {
			for j := range footer.At(4, i)[1].(testfile.List) {
				bend(footer.At(4, i, 1, j, 3))
			}
		}
	})
}

func writtenBy(name string) quirk { return func(opts *testfile.Options) { opts.CreatedBy = name } }

func encoded(e testfile.Encoding) quirk {
	return inColumns(func(c *testfile.ColumnOptions) { c.Encoding = e })
}

func compressed(codec testfile.Codec) quirk {
	return inColumns(func(c *testfile.ColumnOptions) { c.Codec = codec })
}

func withRuns(h testfile.RunQuirk) quirk { return inPages(func(p *testfile.Page) { p.BendRuns(h) }) }

var (
	version1  = inColumns(func(c *testfile.ColumnOptions) { c.PageV2 = false })
	version2  = inColumns(func(c *testfile.ColumnOptions) { c.PageV2 = true })
	splitRows = inColumns(func(c *testfile.ColumnOptions) { c.SplitRows, c.PageIndex, c.PageValues = true, false, 3 })
)

// markedUncompressed compresses a version 2 page whose header says that it is not compressed.
func markedUncompressed(p *testfile.Page) {
	p.Header[2] = int32(len(p.Rep) + len(p.Def) + len(p.Values))
	p.TypeHeader()[7], p.Values = false, p.Compress(p.Values)
}

// inLargeZstdWindow makes a frame of one raw block, which states no size and asks for a window of 128 MiB.
func inLargeZstdWindow(src []byte) []byte {
	header := binary.LittleEndian.AppendUint32([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, (27 - 10) << 3}, uint32(len(src)<<3|1))
	return append(header[:9], src...)
}

// boolList writes a list of booleans with this element type, and this byte for false.
func boolList(elementType, no byte) quirk {
	return func(opts *testfile.Options) {
		opts.BendIndex = func(_ string, _ int, bounds, _ testfile.Struct) {
			if bounds == nil {
				return
			}
			list := binary.AppendUvarint([]byte{0xf0 | elementType}, uint64(len(bounds[1].(testfile.List))))
			for _, isNull := range bounds[1].(testfile.List) {
				list = append(list, map[any]byte{true: 1, false: no}[isNull])
			}
			bounds[1] = testfile.Raw{Type: thrift.LIST, Bytes: list}
		}
	}
}

func chainedPrefixes(opts *testfile.Options) {
	var previous []byte
	opts.BendPage = func(p *testfile.Page) {
		if p.Index == 0 {
			previous = nil
		}
		previous = p.ChainPrefixes(previous)
	}
}

func inZlib(src []byte) []byte {
	var dst bytes.Buffer
	w, _ := zlib.NewWriterLevel(&dst, zlib.HuffmanOnly)
	_, _ = w.Write(src) // a buffer does not fail
	_ = w.Close()
	return dst.Bytes()
}

// followedBy puts a page with this header, and no bytes, after each page.
func followedBy(header testfile.Struct) quirk {
	header[2], header[3] = int32(0), int32(0)
	return inPages(func(p *testfile.Page) { p.After = header.Encode() }, everyPageType...)
}

// emptyDictionary leaves a dictionary page of no bytes, even under a codec, that no page uses.
func emptyDictionary(p *testfile.Page) {
	p.BypassDictionary()
	if p.Type == testfile.DictionaryPage {
		p.TypeHeader()[1], p.Values, p.Compress = int32(0), nil, slices.Clone
	}
}

// shuffledChunks lists the chunks of each row group in another order.
func shuffledChunks(footer testfile.Struct) {
	for i := range footer[4].(testfile.List) {
		chunks := footer.At(4, i)[1].(testfile.List)
		rand.New(rand.NewPCG(uint64(i), 0)).Shuffle(len(chunks), reflect.Swapper(chunks))
	}
}

var everyPageType = []testfile.PageType{testfile.DataPage, testfile.DataPageV2, testfile.DictionaryPage}

var quirks = map[string][]quirk{
	"dictionary offset unset": {encoded(testfile.RLEDictionary), inChunks(func(c testfile.Struct) {
		if c[11] != nil {
			c[9], c[11] = c[11], nil
		}
	})},
	"dictionary offset is that of the data": {inChunks(func(c testfile.Struct) {
		if c[11] != nil {
			c[9] = c[11]
		}
		c[11] = c[9]
	})},
	"dictionary falls back": {encoded(testfile.RLEDictionary), inColumns(func(c *testfile.ColumnOptions) { c.DictionaryLimit, c.PageValues = 4, 9 })},
	"dictionary comes back": {encoded(testfile.RLEDictionary), inColumns(func(c *testfile.ColumnOptions) { c.PageValues = 9 }), inPages(func(p *testfile.Page) {
		if p.Index%3 == 1 {
			p.BypassDictionary()
		}
	})},
	"dictionary is empty and unused": {encoded(testfile.RLEDictionary), inPages(emptyDictionary, everyPageType...)},
	"chunks out of order":            {writtenBy("parquet-mr version 1.6.0rc4"), inFooter(shuffledChunks)},
	"chunks count no nulls": {inChunks(func(c testfile.Struct) {
		if statistics, ok := c[12].(testfile.Struct); ok {
			c[5] = c[5].(int64) - statistics[3].(int64)
		}
	})},
	"chunks overstate their size": {inChunks(func(c testfile.Struct) { c[7] = c[7].(int64) + 100 })},
	"wrong total of rows":         {inFooter(func(f testfile.Struct) { f[3] = int64(1) })},
	"empty row groups":            {func(opts *testfile.Options) { opts.EmptyRowGroups = true }},
	"repeated root, leaves with no children": {inFooter(func(f testfile.Struct) {
		f.At(2, 0)[3] = int32(testfile.Repeated)
		for i := range f[2].(testfile.List) {
			if f.At(2, i)[5] == nil {
				f.At(2, i)[5] = int32(0)
			}
		}
	})},

	"pages of no values":       {followedBy(testfile.Struct{1: int32(testfile.DataPage), 5: testfile.Struct{1: int32(0), 2: int32(0), 3: int32(3), 4: int32(3)}})},
	"index pages":              {followedBy(testfile.Struct{1: int32(1), 6: testfile.Struct{}})},
	"pages of an unknown type": {followedBy(testfile.Struct{1: int32(77)})},

	"booleans counted, not measured": {encoded(testfile.RLE), writtenBy("hyparquet"), inPages((*testfile.Page).CountBooleans)},
	"runs cut short":                 {withRuns(testfile.CutShort)},
	"runs padded with ones":          {withRuns(testfile.PaddedWithOnes)},
	"runs of length 0":               {withRuns(testfile.EmptyRuns)},
	"bit-packed levels":              {version1, inColumns(func(c *testfile.ColumnOptions) { c.BitPackedLevels = true })},
	"rows span pages":                {version1, splitRows},
	"rows span pages, in v2":         {version2, splitRows},
	"levels where none are needed": {version2, inPages(func(p *testfile.Page) {
		run := binary.AppendUvarint(nil, uint64(p.TypeHeader()[1].(int32))<<1)
		for _, levels := range []*[]byte{&p.Rep, &p.Def} {
			if *levels == nil {
				*levels = run
			}
		}
	})},
	"pages of nulls have no values": {inColumns(func(c *testfile.ColumnOptions) { c.PageValues = 2 }), inPages(func(p *testfile.Page) {
		if !p.HasValues() {
			p.Values = nil
		}
	})},
	"padded pages": {
		inColumns(func(c *testfile.ColumnOptions) {
			if c.Encoding == testfile.ByteStreamSplit {
				c.Encoding = testfile.Plain
			}
		}),
		inPages(func(p *testfile.Page) { p.Values = append(p.Values, make([]byte, 8)...) }, everyPageType...),
	},
	"v2 pages count -1 nulls, and values for rows": {version2, inPages(func(p *testfile.Page) { h := p.TypeHeader(); h[2], h[3] = int32(-1), h[1] })},
	"odd delta blocks": {encoded(testfile.DeltaBinaryPacked), inPages(func(p *testfile.Page) { p.BendDeltas(1<<(p.Index%4), 256>>(p.Index%6)) })},
	"chained prefixes": {encoded(testfile.DeltaByteArray), writtenBy("parquet-mr version 1.7.0"), chainedPrefixes},

	"is_compressed varies":       {version2, compressed(testfile.Snappy), inPages(func(p *testfile.Page) { p.TypeHeader()[7] = []any{false, true, nil}[p.Index%3] })},
	"is_compressed always false": {version2, writtenBy("parquet-cpp version 1.5.1-SNAPSHOT"), inPages(markedUncompressed)},
	"zlib for gzip":              {compressed(testfile.Gzip), inPages(func(p *testfile.Page) { p.Compress = inZlib }, everyPageType...)},
	"LZ4 frames":                 {compressed(testfile.LZ4Frame)},
	"large zstd window":          {compressed(testfile.Zstd), inPages(func(p *testfile.Page) { p.Compress = inLargeZstdWindow })},

	"wide decimals":             {inColumns(func(c *testfile.ColumnOptions) { c.Decimal, c.DecimalSize = testfile.DecimalFixed, 40 })},
	"shortest decimals":         {inColumns(func(c *testfile.ColumnOptions) { c.Decimal = testfile.DecimalByteArray })},
	"booleans listed as type 1": {boolList(1, 2)},
	"booleans listed as type 2": {boolList(2, 0)},
}

// quirkSchema has the columns that each quirk needs to take effect, and some random ones.
func quirkSchema(rng *rand.Rand) *vector.Schema {
	schema := testfile.RandomSchema(rng)
	schema.Fields = append(schema.Fields,
		field("texts", listOf(stringType)), vector.Field{Name: "number", Type: int64Type}, field("flag", vector.Type{Kind: vector.KindBool}),
		field("price", vector.Type{Kind: vector.KindDecimal, Precision: 1 + rng.IntN(76)}))
	return schema
}

func fileWithQuirk(rng *rand.Rand, parts []quirk) (schema *vector.Schema, rows [][]any, file []byte) {
	schema = quirkSchema(rng)
	rows = testfile.RandomRows(rng, schema, 1+rng.IntN(200))
	opts := testfile.RandomOptions(rng, schema)
	for _, apply := range parts {
		apply(&opts)
	}
	return schema, rows, testfile.Write(schema, rows, opts)
}

func TestWriterQuirksChangeNoRow(t *testing.T) {
	t.Parallel()
	for name, parts := range quirks {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, 5, func(t *testing.T, rng *rand.Rand) {
				schema, rows, file := fileWithQuirk(rng, parts)
				f := open(t, file)
				wantRows(t, f, reader.Options{}, rows)
				wantRows(t, f, reader.Options{Columns: []string{}}, make([][]any, len(rows)))
				for i := range 4 {
					opts, passes := randomBatching(rng), everyRow
					if i%2 == 0 {
						chooseRows(rng, &opts, len(rows))
					}
					if i > 0 {
						c := conditionMaker{rng, rows, targetsOf(schema)}.condition(1)
						opts.Filter, passes = c.predicate, func(i int) bool { return c.eval(rows[i]) == yes }
					}
					wantChosen(t, f, opts, rows, chosen(opts, len(rows), passes))
				}
			})
		})
	}
}

func TestCompressedPageMarkedUncompressed(t *testing.T) {
	opts := testfile.Options{Default: testfile.ColumnOptions{PageV2: true, Codec: testfile.Gzip}, BendPage: markedUncompressed}
	wantRows(t, open(t, countingFile(100, opts)), reader.Options{Offset: 99}, numbers(99))
}

func TestChunksKeepTheirOrderIfPathsAreOfNoUse(t *testing.T) {
	rows := [][]any{{int64(1), int64(2)}}
	for _, path := range []any{nil, testfile.List{"b"}, testfile.List{"other"}} {
		opts := setInChunk(3, path)
		opts.CreatedBy = "parquet-mr"
		wantRows(t, open(t, testfile.Write(schemaOf(field("a", int64Type), field("b", int64Type)), rows, opts)), reader.Options{}, rows)
	}
}

func TestIndicesOfNoBits(t *testing.T) {
	rows := slices.Repeat([][]any{{"same"}}, 32)
	file := testfile.Write(schemaOf(field("c", stringType)), rows, testfile.Options{
		Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary, PageValues: 16},
		BendPage: func(p *testfile.Page) {
			if p.Index >= 0 { // a repeated run, and then two bit-packed groups
				p.Values = [][]byte{{0, 16 << 1}, {0, 2<<1 | 1}}[p.Index]
			}
		},
	})
	wantRows(t, open(t, file), reader.Options{}, rows)
}

// The builder has no dictionary of booleans, so one of integers is turned into that.
func TestDictionaryOfBooleans(t *testing.T) {
	const boolean = int32(0)
	opts := bendPages(testfile.RLEDictionary, -1, func(p *testfile.Page) { p.Values = []byte{0b01} })
	opts.BendFooter = func(footer testfile.Struct) { footer.At(2, 1)[1], footer.At(4, 0, 1, 0, 3)[1] = boolean, boolean }
	stored := [][]any{{int32(1)}, {nil}, {int32(0)}, {int32(0)}, {int32(1)}}
	rows := [][]any{{true}, {nil}, {false}, {false}, {true}}
	f := open(t, testfile.Write(schemaOf(field("c", int32Type)), stored, opts))
	wantRows(t, f, reader.Options{KeepDictionaries: true}, rows)
	wantRows(t, f, reader.Options{Offset: 3}, rows[3:])
	wantRows(t, f, where(t, "c = false"), rows[2:4])
}

func TestUnsignedStoredAsNegative(t *testing.T) {
	for kind, want := range map[vector.Kind][][]any{
		vector.KindUint8:  {{uint8(1)}, {uint8(255)}, {uint8(254)}},
		vector.KindUint16: {{uint16(1)}, {uint16(65535)}, {uint16(65534)}},
	} {
		for _, encoding := range testfile.Encodings() {
			nodes := []testfile.Node{testfile.Leaf(testfile.Required, "c", vector.Type{Kind: kind})}
			opts := testfile.ColumnOptions{Encoding: encoding, PageValues: 1, Statistics: true, PageIndex: true, BloomFilter: true, EncodingStats: true}
			f := open(t, testfile.WriteColumns(nodes, []testfile.Column{{Values: []int32{1, -1, -2}}}, testfile.Options{Default: opts}))
			wantRows(t, f, reader.Options{}, want)
			wantRows(t, f, reader.Options{Filter: filter.Eq("c", want[1][0])}, want[1:2])
			wantRows(t, f, where(t, "c > 1"), want[1:])
		}
	}
}

func TestAwkwardAndDuplicateNames(t *testing.T) {
	names := []string{"twin", "twin", "X", "x", "a.b", "with space", "com,ma", `quo"te`, "名前", ""}
	schema, row := schemaOf(), []any{}
	for i, name := range names {
		schema.Fields, row = append(schema.Fields, field(name, int64Type)), append(row, int64(i))
	}
	schema.Fields, row = append(schema.Fields, field("a", structOf(field("b", int64Type)))), append(row, object{"b": int64(-1)})
	f := open(t, testfile.Write(schema, [][]any{row}, testfile.Options{}))
	wantRows(t, f, reader.Options{}, [][]any{row})
	for i := 2; names[i] != ""; i++ {
		wantRows(t, f, reader.Options{Columns: []string{fmt.Sprintf("`%s`", names[i])}}, numbers(int64(i)))
	}
	wantRows(t, f, reader.Options{Columns: []string{"a.b"}}, [][]any{row[len(names):]})
	for _, opts := range []reader.Options{{Columns: []string{"twin"}}, where(t, "twin = 1")} {
		_, _, err := scanRows(f, opts)
		wantMessage(t, err, "ambiguous")
	}
}

func TestSpareBytesInSplitStreamsAreRefused(t *testing.T) {
	rows := [][]any{{int64(1)}, {nil}, {int64(2)}}
	for _, v2 := range []bool{false, true} {
		opts := bendPages(testfile.ByteStreamSplit, 0, func(p *testfile.Page) { p.Values = append(p.Values, make([]byte, 8)...) })
		opts.Default.PageV2, opts.Default.Codec = v2, testfile.Snappy
		wantRefusal(t, testfile.Write(schemaOf(field("n", int64Type)), rows, opts), reader.ErrCorrupt, "too long for the page's 2 values")
	}
}
