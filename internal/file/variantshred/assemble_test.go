package variantshred_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(file []byte, limits reader.Limits) *reader.File {
	source := fetch.ReaderAt{R: bytes.NewReader(file), Size: int64(len(file))}
	return must(reader.OpenSource(context.Background(), source, reader.OpenOptions{BinaryAsString: true, Limits: limits}))
}

// fileOf has one column of variants, stored as t.
func fileOf(t vector.Type, stored ...any) []byte {
	rows := make([][]any, len(stored))
	for i := range stored {
		rows[i] = stored[i : i+1]
	}
	opts := testfile.Options{BendFooter: testfile.MarkVariants, Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}}
	return testfile.Write(&vector.Schema{Fields: []vector.Field{{Name: "variant", Type: t, Nullable: true}}}, rows, opts)
}

func plainRows(batch *vector.Batch) (rows [][]any) {
	for row := range batch.Rows() {
		rows = append(rows, testfile.Comparable(row.Values()).([]any))
	}
	return rows
}

func readAll(t *testing.T, f *reader.File, opts reader.Options) (rows [][]any, err error) {
	projection := must(rowconv.NewProjection(f.Schema()))
	for batch, err := range f.Batches(t.Context(), opts) {
		if err != nil {
			return nil, err
		}
		batcher := must(rowconv.NewBatcher(f.Schema()))
		for row, err := range projection.Rows(batch) {
			if err := errors.Join(err, batcher.Append(row)); err != nil {
				t.Fatal(err)
			}
		}
		if diff := testfile.Diff(plainRows(batch.Clone()), plainRows(batcher.Batch())); diff != "" {
			t.Fatalf("by way of UnsafeRows: %s", diff)
		}
		variants := must(batch.Column(f.Schema().Index("variant")).Variants())
		for i := range variants.Len() {
			if !testfile.IsSorted(variants.At(i)) {
				t.Fatalf("%v is not sorted", variants.At(i))
			}
		}
		rows = append(rows, plainRows(batch)...)
	}
	return rows, nil
}

// randomTable has variants in a column and in a list, with the row's number beside them.
func randomTable(rng *rand.Rand) (file []byte, want [][]any) {
	like := testfile.RandomVariant(rng, 3, pickShape(rng))
	stored := vector.Field{Name: "variant", Type: testfile.ShreddedType(like), Nullable: true}
	schema := &vector.Schema{Fields: []vector.Field{
		{Name: "n", Type: vector.Type{Kind: vector.KindInt64}},
		stored,
		{Name: "list", Type: vector.Type{Kind: vector.KindList, Fields: []vector.Field{stored}}},
	}}
	encoder := testfile.NewVariantEncoder(rng)
	draw := func() (stored, model any) {
		switch rng.IntN(6) {
		case 0:
			return nil, nil
		case 1:
			encoder = testfile.NewVariantEncoder(rng)
		}
		model = testfile.RandomVariant(rng, 3, like)
		return encoder.Shred(model, like), testfile.Comparable(model)
	}
	var rows [][]any
	for n := range int64(1 + rng.IntN(80)) {
		storedList, list := make([]any, n%3), make([]any, n%3)
		for i := range list {
			storedList[i], list[i] = draw()
		}
		stored, model := draw()
		rows, want = append(rows, []any{n, stored, storedList}), append(want, []any{n, model, list})
	}
	opts := testfile.RandomOptions(rng, schema)
	opts.BendFooter = testfile.MarkVariants
	return testfile.Write(schema, rows, opts), want
}

func pickShape(rng *rand.Rand) any { return []any{nil, object{}, []any{object{}}}[rng.IntN(3)] }

func TestRandomShreddingReadsBack(t *testing.T) {
	for seed := range testfile.Seeds(120) {
		rng := rand.New(rand.NewPCG(seed, 0))
		file, want := randomTable(rng)
		opts := reader.Options{BatchSize: rng.IntN(3) * 7, KeepDictionaries: seed%2 == 0}
		if from := rng.IntN(len(want)); seed%3 == 0 {
			isThere := filter.Or(filter.IsNull("variant"), filter.Not(filter.IsNull("variant")))
			opts.Filter, want = filter.And(filter.Ge("n", from), isThere), want[from:]
		}
		got, err := readAll(t, open(file, reader.Limits{}), opts)
		if diff := testfile.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("seed %d: %v: %s", seed, err, diff)
		}
	}
}

var (
	namesAB    = []byte("\x01\x02\x00\x01\x02ab")
	seven      = []byte{0x0c, 7}
	objectOfA  = []byte("\x02\x01\x00\x00\x02\x0c\x07")
	likeInt    = testfile.Primitive{ID: 6}
	likeObject = object{"a": likeInt}
)

func typedAs(kind vector.Kind) vector.Type {
	t := testfile.ShreddedType(likeInt)
	t.Fields[1].Type = vector.Type{Kind: kind}
	return t
}

func without(name string, t vector.Type) vector.Type {
	var fields []vector.Field
	for _, field := range t.Fields {
		if field.Name != name {
			fields = append(fields, field)
		}
	}
	return vector.Type{Kind: t.Kind, Fields: fields}
}

func TestMissingValuesAreVariantNulls(t *testing.T) {
	for want, file := range map[string][]byte{
		"null":   fileOf(testfile.ShreddedType(nil), object{"metadata": namesAB}),
		"[null]": fileOf(testfile.ShreddedType([]any{likeInt}), object{"metadata": namesAB, "typed_value": []any{object{}}}),
		"{}":     fileOf(testfile.ShreddedType(likeObject), object{"metadata": namesAB, "typed_value": object{"a": object{}}}),
		"5":      fileOf(without("value", typedAs(vector.KindInt64)), object{"metadata": namesAB, "typed_value": int64(5)}),
	} {
		rows := must(collect[struct{ Variant *variant.Value }](t, file))
		if len(rows) != 1 || rows[0].Variant == nil || rows[0].Variant.String() != want {
			t.Errorf("got %v, want %s", rows, want)
		}
	}
}

func collect[T any](t *testing.T, file []byte) (rows []T, _ error) {
	for row, err := range reader.Rows[T](t.Context(), open(file, reader.Limits{}), reader.Options{}) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func TestForbiddenShredding(t *testing.T) {
	ofObject, missingA := testfile.ShreddedType(likeObject), object{"a": object{}}
	for want, file := range map[string][]byte{
		"both a value and":        fileOf(typedAs(vector.KindInt64), object{"metadata": namesAB, "value": seven, "typed_value": int64(7)}),
		"no object has both":      fileOf(testfile.ShreddedType([]any{}), object{"metadata": namesAB, "value": seven, "typed_value": []any{}}),
		"its value is no object":  fileOf(ofObject, object{"metadata": namesAB, "value": seven, "typed_value": missingA}),
		"is in its value too":     fileOf(ofObject, object{"metadata": namesAB, "value": objectOfA, "typed_value": missingA}),
		"lacks the name":          fileOf(ofObject, object{"metadata": []byte{1, 0, 0}, "typed_value": object{"a": object{"value": seven}}}),
		"shredded as uint32":      fileOf(typedAs(vector.KindUint32), object{"metadata": namesAB}),
		"no metadata column":      fileOf(without("metadata", ofObject), object{}),
		"has room for 1":          fileOf(testfile.ShreddedType(nil), object{"metadata": namesAB, "value": seven[:1]}),
		`"variant.metadata": the`: fileOf(ofObject, object{"metadata": namesAB[:3]}),
	} {
		f := open(file, reader.Limits{})
		_, err := readAll(t, f, reader.Options{})
		if placed, ok := errors.AsType[*reader.Error](err); !ok || !strings.Contains(err.Error(), want) || !strings.Contains(placed.Err.Error(), "variant") {
			t.Errorf("got %v, want %q", err, want)
		}
		numFaults := 0
		for range f.Verify(t.Context()) {
			numFaults++
		}
		if numFaults == 0 {
			t.Errorf("Verify misses %q", want)
		}
	}
}

func TestRepeatedValuesCountAgainstScanBytes(t *testing.T) {
	long := testfile.Primitive{ID: 16, Value: strings.Repeat("x", 100_000)}
	elements := make([]any, 1000)
	for i := range elements {
		elements[i] = object{"typed_value": long.Value}
	}
	file := fileOf(testfile.ShreddedType([]any{long}), object{"metadata": namesAB, "typed_value": elements})
	if _, err := readAll(t, open(file, reader.Limits{ScanBytes: 4 << 20}), reader.Options{}); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestStructFields(t *testing.T) {
	file := fileOf(testfile.ShreddedType(nil), object{"metadata": namesAB, "value": objectOfA})
	type row struct {
		Value  variant.Value   `parquet:"variant"`
		Raw    json.RawMessage `parquet:"variant"`
		Parsed struct{ A int } `parquet:"variant,json"`
	}
	if got := must(collect[row](t, file))[0]; got.Value.String() != `{"a":7}` || string(got.Raw) != `{"a":7}` || got.Parsed.A != 7 {
		t.Errorf("got %v", got)
	}
	if _, err := collect[struct{ Variant string }](t, file); err == nil || !strings.Contains(err.Error(), "use variant.Value") {
		t.Errorf("got %v", err)
	}
}

func TestUnsafeRowLayout(t *testing.T) {
	f := open(fileOf(typedAs(vector.KindInt8), object{"metadata": namesAB, "typed_value": int8(7)}), reader.Limits{})
	want := "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x0d\x00\x00\x00\x10\x00\x00\x00" + "\x02\x00\x00\x00\x0c\x07" + string(namesAB) + "\x00\x00\x00"
	scanner := must(f.Scan(t.Context(), reader.Options{}))
	defer scanner.Close()
	var got []byte
	for row := range must(rowconv.NewProjection(f.Schema())).Rows(must(scanner.Next())) {
		got = append(got, row.Bytes()...)
	}
	if string(got) != want || must(rowconv.NewRow(f.Schema(), got)).Variant(0).String() != "7" {
		t.Fatalf("got %q", got)
	}
	for _, at := range []int{16, 20, 22} { // the size, the value, the metadata
		changed := bytes.Clone(got)
		changed[at] = 0xfc
		if _, err := rowconv.NewRow(f.Schema(), changed); !errors.Is(err, reader.ErrCorrupt) {
			t.Errorf("byte %d: got %v", at, err)
		}
	}
}

func TestFilesOfADatasetMayShredDifferently(t *testing.T) {
	other := &vector.Schema{Fields: []vector.Field{{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}}}
	files := fstest.MapFS{
		"t/a": {Data: fileOf(typedAs(vector.KindInt64), object{"metadata": namesAB, "typed_value": int64(5)})},
		"t/b": {Data: fileOf(testfile.ShreddedType(likeObject), object{"metadata": namesAB, "typed_value": object{"a": object{"value": seven}}})},
		"t/c": {Data: testfile.Write(other, [][]any{{int64(1)}}, testfile.Options{})},
	}
	var got [][]any
	for batch, err := range must(scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files)}, "t")).Batches(t.Context()) {
		got = append(got, plainRows(must(batch, err))...)
	}
	if diff := testfile.Diff([][]any{{int64(5), nil}, {object{"a": int64(7)}, nil}, {nil, int64(1)}}, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzShredded checks that what is assembled from any stored bytes is a valid variant.
func FuzzShredded(f *testing.F) {
	f.Add(namesAB, []byte("\x02\x01\x01\x00\x02\x0c\x07"), seven, uint8(0))
	f.Add(namesAB, objectOfA, objectOfA, uint8(1))
	stored := testfile.ShreddedType(object{"a": []any{likeInt}})
	f.Fuzz(func(t *testing.T, metadata, others, element []byte, shape uint8) {
		row := object{"metadata": metadata, "value": others}
		elements := []any{object{"value": element}, object{"typed_value": int64(shape)}}
		if shape&1 == 0 {
			row["typed_value"] = object{"a": object{"typed_value": elements}}
		}
		if shape&2 != 0 {
			delete(row, "value")
		}
		rows, err := collect[struct{ Variant variant.Value }](t, fileOf(stored, row, row))
		if err != nil {
			return
		}
		if _, err := variant.New(rows[1].Variant.Encoded()); err != nil || !testfile.IsSorted(rows[1].Variant) {
			t.Fatal(rows[1].Variant, err)
		}
	})
}
