package damage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const key = "0123456789abcdef"

var limits = reader.Limits{FooterBytes: 1 << 20, PageBytes: 1 << 20, ListLength: 1000, ScanBytes: 8 << 20, LogBytes: 4 << 20}

// inFile draws files until one has the part to damage.
func inFile(d fileDamage) func(*rand.Rand) original {
	return func(rng *rand.Rand) original {
		for {
			if p := randomParquet(rng); d(p, rng) != nil {
				return fileOriginal(p, d)
			}
		}
	}
}

// kindsFor has the types that take each encoding which not all do.
var kindsFor = map[testfile.Encoding][]vector.Kind{
	testfile.RLE:                  {vector.KindBool},
	testfile.DeltaBinaryPacked:    {vector.KindInt8, vector.KindInt32, vector.KindInt64, vector.KindUint64},
	testfile.DeltaLengthByteArray: {vector.KindString, vector.KindBinary},
	testfile.DeltaByteArray:       {vector.KindString, vector.KindBinary, vector.KindUUID},
	testfile.ByteStreamSplit:      {vector.KindFloat16, vector.KindFloat32, vector.KindFloat64, vector.KindInt32, vector.KindUUID},
	testfile.ALP:                  {vector.KindFloat32, vector.KindFloat64},
}

// randomParquet draws a file of any shape. Or, so that each encoding is as frequent as the others, it draws one
// column with pages that are long enough for the kernels' main loops.
func randomParquet(rng *rand.Rand) *parquet {
	schema, numRows := testfile.RandomSchema(rng), 1+rng.IntN(40)
	schema.Fields = schema.Fields[:min(len(schema.Fields), pick(rng, 1, 1, 2))]
	encoding, isFlat := pick(rng, testfile.Encodings()...), oneIn(rng, 2)
	if isFlat {
		t := testfile.RandomLeafType(rng)
		if kinds := kindsFor[encoding]; kinds != nil {
			t = vector.Type{Kind: pick(rng, kinds...)}
		}
		schema.Fields, numRows = []vector.Field{{Name: "c0", Type: t, Nullable: oneIn(rng, 2)}}, 1+rng.IntN(pick(rng, 100, 100, 200, 1200))
	}
	opts := randomOptions(rng, schema, numRows)
	if column := opts.Columns["c0"]; isFlat {
		column.Encoding = encoding
		opts.Columns["c0"] = column
	}
	if oneIn(rng, 8) { // its dates and timestamps are in the old calendar
		opts.Metadata = map[string]string{"org.apache.spark.version": "2.4.0", "org.apache.spark.timeZone": "UTC"}
	}
	if oneIn(rng, 16) {
		opts.Encryption = &testfile.Encryption{FooterKey: testfile.Key{Secret: key}, CTR: oneIn(rng, 2), PlaintextFooter: oneIn(rng, 2)}
	}
	return newParquet(schema, testfile.RandomRows(rng, schema, numRows), opts)
}

// randomOptions gives a file a few pages at most, since writing and scanning the sound ones is wasted time.
func randomOptions(rng *rand.Rand, schema *vector.Schema, numRows int) testfile.Options {
	opts := testfile.RandomOptions(rng, schema)
	opts.RowGroupRows, opts.EmptyRowGroups = pick(rng, 0, 0, 0, 0, numRows/2+1), oneIn(rng, 30)
	for name, column := range opts.Columns {
		if column.PageValues > 0 {
			column.PageValues += numRows / 3
		}
		opts.Columns[name] = column
	}
	return opts
}

// inLargePages has enough text in a page for the decompressors' widest loops, in so few rows that they cost little.
func inLargePages(rng *rand.Rand) original {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "c0", Type: vector.Type{Kind: vector.KindString}}}}
	var text []byte
	for size := 1500 + rng.IntN(pick(rng, 3000, 12_000)); len(text) < size; {
		if len(text) > 0 && oneIn(rng, 12) {
			earlier := text[rng.IntN(len(text)):]
			text = append(text, earlier[:min(len(earlier), 4+rng.IntN(20))]...)
		}
		text = append(text, byte('0'+rng.IntN(1+rng.IntN(64))))
	}
	var rows [][]any
	for value := range slices.Chunk(text, 1000) {
		rows = append(rows, []any{string(value)})
	}
	codec := pick(rng, testfile.Snappy, testfile.Gzip, testfile.Zstd, testfile.Zstd, pick(rng, testfile.Codecs()[1:]...))
	return fileOriginal(newParquet(schema, rows, testfile.Options{Default: testfile.ColumnOptions{Codec: codec, CRC: true}}), compressedPage)
}

// inOtherWritersFiles takes a small file from testdata, for the metadata and the compressors of real writers. It
// damages the footer or one column chunk, and scans that column.
func inOtherWritersFiles(rng *rand.Rand) original {
	var file []byte
	for paths := must(filepath.Glob("../../../testdata/*.parquet")); file == nil || len(file) > 20<<10; {
		file = must(os.ReadFile(pick(rng, paths...)))
	}
	f := must(open(context.Background(), file))
	if f.NumRows() == 0 {
		return inOtherWritersFiles(rng)
	}
	chunks := must(f.RowGroup(0)).Columns
	return func(rng *rand.Rand) input {
		chunk := pick(rng, chunks...)
		s := fileScan{file: slices.Clone(file), opts: reader.Options{Columns: chunk.Path[:1], SkipChecksums: true}}
		if oneIn(rng, 2) {
			mutateInPlace(rng, s.file[footerStart(file):len(file)-8])
		} else {
			mutateInPlace(rng, s.file[chunk.Offset:][:chunk.CompressedSize])
		}
		return s.run
	}
}

func inVariants(rng *rand.Rand) original {
	like, encoder := testfile.RandomVariant(rng, 2, nil), testfile.NewVariantEncoder(rng)
	if oneIn(rng, 3) {
		like = nil
	}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "variant", Type: testfile.ShreddedType(like), Nullable: true}}}
	rows := make([][]any, 1+rng.IntN(8))
	for i := range rows {
		rows[i] = []any{encoder.Shred(testfile.RandomVariant(rng, 2, like), like)}
	}
	p := newParquet(schema, rows, randomOptions(rng, schema, len(rows)))
	return fileOriginal(p, func(p *parquet, rng *rand.Rand) []byte {
		if oneIn(rng, 3) {
			return anyPart(p, rng)
		}
		return anyValues(p, rng)
	})
}

func fileOriginal(p *parquet, d fileDamage) original {
	sound := fileScan{file: p.file}.run(context.Background())
	if sound.err != nil || len(sound.rows) != len(p.rows) {
		panic(fmt.Sprintf("the original gives %d rows of %d, and the error %v", len(sound.rows), len(p.rows), sound.err))
	}
	return func(rng *rand.Rand) input {
		s := fileScan{file: d.apply(p, rng), verifies: oneIn(rng, 16)}
		s.opts = reader.Options{BatchSize: pick(rng, 0, 0, 0, 7, 64, 100), KeepDictionaries: oneIn(rng, 3)}
		if oneIn(rng, 4) {
			s.opts.Offset = rng.Int64N(int64(len(p.rows)))
		}
		// Much of what follows the pages is of use only to a filter.
		if pagesAreSound := bytes.HasPrefix(s.file, p.file[:p.indexStart]); oneIn(rng, 4) || pagesAreSound && !oneIn(rng, 3) {
			i := rng.IntN(len(p.schema.Fields))
			if name := p.schema.Fields[i].Name; name == "variant" {
				s.opts.Filter = filter.Col(name).Variant(pick(rng, "a", "b")).Ge(0)
			} else {
				s.opts.Filter = randomTest(rng, filter.Col(name), func() any { return pick(rng, p.rows...)[i] })
			}
		}
		return s.run
	}
}

// randomTest compares an operand, or a part of it, with values that it has.
func randomTest(rng *rand.Rand, o filter.Operand, sample func() any) *filter.Predicate {
	switch value := sample().(type) {
	case nil:
		return pick(rng, o.IsNull(), filter.Not(o.IsNull()))
	case map[string]any:
		name := pick(rng, slices.Sorted(maps.Keys(value))...)
		return randomTest(rng, o.Field(name), func() any { return value[name] })
	case []any:
		if len(value) == 0 {
			return o.Size().Gt(0)
		}
		return o.Exists("x", randomTest(rng, filter.Col("x"), func() any { return pick(rng, value...) }))
	case []vector.MapEntry:
		if len(value) == 0 {
			return o.Size().Gt(0)
		}
		return o.MapContainsKey(pick(rng, value...).Key)
	case string:
		return pick(rng, o.Eq(value), o.Gt(value), o.In(value, sample()), o.Like("%a%"))
	default:
		return pick(rng, o.Eq(value), o.Ne(value), o.Lt(value), o.Ge(value), o.In(value, sample()))
	}
}

type fileScan struct {
	file     []byte
	opts     reader.Options
	verifies bool
}

// A memorySource is a reader.Source.
type memorySource struct{ *bytes.Reader }

func (m memorySource) ReadAt(_ context.Context, dst []byte, offset int64) (int, error) {
	return m.Reader.ReadAt(dst, offset)
}

func (memorySource) ReadTail(context.Context, []byte) (int, int64, error) {
	return 0, 0, errors.ErrUnsupported // the size is given
}

func open(ctx context.Context, file []byte) (*reader.File, error) {
	return reader.OpenSource(ctx, memorySource{bytes.NewReader(file)}, reader.OpenOptions{
		Size: int64(len(file)), Limits: limits,
		Decryption: reader.Decryption{Key: func(context.Context, []byte, []string) ([]byte, error) { return []byte(key), nil }},
	})
}

func (s fileScan) run(ctx context.Context) outcome {
	f, err := open(ctx, s.file)
	if err != nil {
		return outcome{err: ofKnownKind(err)}
	}
	s.opts.Threads = 1
	if f.NumRows() > maxRows {
		s.opts.RowRanges, s.verifies = []reader.RowRange{{End: maxRows}}, false
	}
	scanner, err := f.Scan(ctx, s.opts)
	if err != nil { // the filter or the columns may no longer fit the schema
		s.opts.Filter, s.opts.Columns = nil, nil
		scanner, err = f.Scan(ctx, s.opts)
	}
	if err != nil {
		return outcome{err: ofKnownKind(err)}
	}
	defer scanner.Close()
	o := collect(scanner.Batches())
	o.err = ofKnownKind(o.err)
	if s.verifies {
		numFaults := 0
		for fault := range f.Verify(ctx) {
			if ofKnownKind(fault) != nil {
				numFaults++
			}
		}
		o.rows = append(o.rows, []any{"faults", numFaults})
	}
	return o
}

// ofKnownKind panics unless err is nil, or is of a kind that the manual gives for a bad file.
func ofKnownKind(err error) error {
	kinds := []error{reader.ErrCorrupt, reader.ErrUnsupported, reader.ErrLimit, reader.ErrKey}
	if err != nil && !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		panic(fmt.Sprintf("the error %q is of no known kind", err))
	}
	return err
}
