package reader_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A few bytes can stand for any number of rows, so the targets bound both.
const maxFuzzedRows = 300

var fuzzLimits = reader.Limits{FooterBytes: 1 << 16, SchemaDepth: 20, Columns: 100, PageBytes: 1 << 16, ListLength: 200, ScanBytes: 4 << 20}

// cutFooter splits a file, so that the length of either part can change and the footer still be found.
func cutFooter(file []byte) (body, footer []byte) {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	return file[:start], file[start:end]
}

func joinFooter(body, footer []byte) []byte {
	magic := "PAR1"
	if bytes.HasPrefix(body, []byte("PARE")) {
		magic = "PARE"
	}
	return slices.Concat(body, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// An outcome is the rows that a scan returned before its error, if any.
type outcome struct {
	rows    [][]any
	indexes []int64
	err     error
}

// scanAnyFile checks what holds for every scan of every file.
func scanAnyFile(t *testing.T, f *reader.File, opts reader.Options) (o outcome) {
	t.Helper()
	opts.Threads, opts.RowIndexes, opts.SkipChecksums = 1, true, true
	for batch, err := range f.Batches(t.Context(), opts) {
		if o.err = err; err != nil {
			wantKnownKind(t, err)
			break
		}
		for i := range batch.NumColumns() {
			checkLayout(t, batch.Column(i), batch.NumRows())
		}
		o.rows, o.indexes = append(o.rows, rowsOf(batch)...), append(o.indexes, batch.RowIndexes()...)
	}
	for i, index := range o.indexes {
		if index < 0 || index >= f.NumRows() || i > 0 && index <= o.indexes[i-1] {
			t.Fatalf("the rows %v, of %d", o.indexes, f.NumRows())
		}
	}
	return o
}

// scanWithBothKernelSets checks that the assembly and the portable code give the same outcome.
func scanWithBothKernelSets(t *testing.T, f *reader.File, opts reader.Options) outcome {
	t.Helper()
	var want outcome
	kerneltest.Portable(func() { want = scanAnyFile(t, f, opts) })
	got := scanAnyFile(t, f, opts)
	if diff := testfile.Diff(want.rows, got.rows); diff != "" || (got.err == nil) != (want.err == nil) {
		t.Fatalf("the kernels differ from their twins: %s; the error %v, want %v", diff, got.err, want.err)
	}
	return got
}

// wantAmong checks each row against the one that has its index.
func (o outcome) wantAmong(t *testing.T, rows [][]any) {
	t.Helper()
	want := makeRows(len(o.indexes), func(i int) []any { return rows[o.indexes[i]] })
	if diff := testfile.Diff(want, o.rows); diff != "" {
		t.Fatalf("of the rows %v: %s", o.indexes, diff)
	}
}

// isSound reports whether Verify finds no fault.
func isSound(t *testing.T, f *reader.File) bool {
	t.Helper()
	sound := true
	for fault := range f.Verify(t.Context()) {
		sound = false
		wantKnownKind(t, fault)
	}
	return sound
}

// FuzzFile checks that a scan without an error has every row, that no way of
// scanning changes a row, and that Verify finds whatever fails or misleads a scan.
func FuzzFile(f *testing.F) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint8(120) {
		schema := testfile.RandomSchema(rng)
		schema.Fields = schema.Fields[:min(len(schema.Fields), 2)]
		opts := testfile.RandomOptions(rng, schema)
		for name, column := range opts.Columns {
			column.Codec = testfile.Uncompressed // the codecs have their own targets, and would shield the pages
			opts.Columns[name] = column
		}
		if seed >= 80 {
			encryptAtRandom(rng, &opts)
			opts.Encryption.OmitAADPrefix = false
		}
		if file := testfile.Write(schema, testfile.RandomRows(rng, schema, 1+rng.IntN(70)), opts); len(file) < 3000 {
			body, footer := cutFooter(file)
			f.Add(body, footer, seed)
		}
	}
	f.Fuzz(func(t *testing.T, body, footer []byte, seed uint8) {
		// Without its key a plaintext footer goes unchecked, so that changes to it reach further.
		opening := reader.OpenOptions{Limits: fuzzLimits, Decryption: having(allKeys[seed%2:]...)}
		whole := joinFooter(body, footer)
		if seed%8 != 0 { // without the size, opening needs a large buffer for the tail
			opening.Size = int64(len(whole))
		}
		file, err := reader.OpenSource(t.Context(), &spySource{file: whole}, opening)
		if err != nil {
			wantKnownKind(t, err)
			return
		}
		for i := range file.NumRowGroups() {
			if _, err := file.RowGroup(i); err != nil {
				wantKnownKind(t, err)
			}
		}
		first := []reader.RowRange{{End: maxFuzzedRows}}
		all := scanWithBothKernelSets(t, file, reader.Options{RowRanges: first, DisablePruning: reader.PruneAll})
		numRows := int(min(file.NumRows(), maxFuzzedRows))
		if all.err == nil && len(all.rows) != numRows {
			t.Fatalf("got %d rows of %d, and no error", len(all.rows), numRows)
		}

		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		opts := randomBatching(rng)
		opts.RowRanges, opts.DisablePruning = first, reader.PruneAll
		chooseRows(rng, &opts, numRows)
		opts.RowRanges = slices.DeleteFunc(opts.RowRanges, func(r reader.RowRange) bool { return r.End > maxFuzzedRows })
		if len(all.rows) > 0 && len(all.rows[0]) > 0 {
			opts.Filter = conditionMaker{rng, all.rows, targetsOf(file.Schema())}.condition(rng.IntN(2)).predicate
		}
		if s, err := file.Scan(t.Context(), opts); err == nil {
			s.Close()
		} else {
			opts.Filter = nil // a name or a value was hit
		}
		some := scanAnyFile(t, file, opts)
		if all.err == nil {
			some.wantAmong(t, all.rows)
		}

		opts.DisablePruning = 0
		pruned := scanAnyFile(t, file, opts)
		// A decimal of more than 76 digits is no fault of the file, but a scan refuses it.
		hasLongDecimal := all.err != nil && strings.Contains(all.err.Error(), "digits that can be read")
		if file.NumRows() <= maxFuzzedRows && isSound(t, file) && !hasLongDecimal {
			if err := errors.Join(all.err, some.err, pruned.err); err != nil || !slices.Equal(pruned.indexes, some.indexes) {
				t.Fatalf("in a sound file, %v gives the rows %v, and %v without pruning; error %v", opts.Filter, pruned.indexes, some.indexes, err)
			}
			pruned.wantAmong(t, all.rows)
		}
	})
}

// prunableTable has sorted columns of many types, so that each step of pruning has work to do.
func prunableTable() (*vector.Schema, [][]any, testfile.Options) {
	schema := schemaOf(
		field("n", int64Type), field("s", stringType), field("f", vector.Type{Kind: vector.KindFloat32}),
		field("d", vector.Type{Kind: vector.KindDecimal, Precision: 20, Scale: 2}), field("b", vector.Type{Kind: vector.KindUint8}),
		field("t", vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}), field("l", listOf(int32Type)),
	)
	rows := makeRows(32, func(i int) []any {
		if i/4 == 2 || i == 21 {
			return make([]any, len(schema.Fields))
		}
		price, _ := vector.ParseDecimal(fmt.Sprint(i-5, ".25"))
		return []any{int64(2 * i), fmt.Sprint("é", i), float32(i-5) / 2, price, uint8(8 * i), dayNumber(int64(i)), slices.Repeat([]any{int32(i)}, i%3)}
	})
	return schema, rows, testfile.Options{Default: testfile.ColumnOptions{PageValues: 4, Statistics: true, PageIndex: true, BloomFilter: true}}
}

// FuzzIndexes gives one column of a sound file any Bloom filter, column index and
// offset index. No row may come back that fails the filter, and rows may be lost only if Verify finds a fault.
func FuzzIndexes(f *testing.F) {
	schema, rows, opts := prunableTable()
	var footer testfile.Struct
	opts.BendFooter = func(written testfile.Struct) { footer = written }
	body, _ := cutFooter(testfile.Write(schema, rows, opts))

	// A place is the fields of the footer that hold an offset and a length.
	type place struct {
		in             testfile.Struct
		offset, length int16
	}
	placesOf := func(column int) [3]place {
		chunk := footer.At(4, 0, 1, column)
		return [3]place{{chunk.At(3), 14, 15}, {chunk, 6, 7}, {chunk, 4, 5}}
	}
	stored := func(p place) []byte { return body[p.in[p.offset].(int64):][:p.in[p.length].(int32)] }
	for column := range schema.Fields {
		places := placesOf(column)
		for seed := range uint8(4) {
			f.Add(uint8(column), stored(places[0]), stored(places[1]), stored(places[2]), seed)
		}
	}

	// Working out a filter's rows takes longer than the scan, so it is done once for each column and seed.
	type query struct {
		condition
		scan reader.Options
		want []int64
	}
	queries := map[[2]int]*query{}
	queryOf := func(column int, seed uint8) *query {
		key := [2]int{column, int(seed)}
		if queries[key] == nil {
			rng := rand.New(rand.NewPCG(uint64(seed), 0))
			c := conditionMaker{rng, rows, targetsOf(schema)[column:][:1]}.condition(rng.IntN(2))
			scan := reader.Options{Filter: c.predicate, Offset: int64(rng.IntN(2) * rng.IntN(10))}
			queries[key] = &query{c, scan, chosen(scan, len(rows), func(i int) bool { return c.eval(rows[i]) == yes })}
		}
		return queries[key]
	}

	f.Fuzz(func(t *testing.T, which uint8, bloom, columnIndex, offsetIndex []byte, seed uint8) {
		column, longer := int(which)%len(schema.Fields), slices.Clone(body)
		places := placesOf(column)
		keepsOffsets := slices.Equal(offsetIndex, stored(places[2]))
		for i, part := range [][]byte{bloom, columnIndex, offsetIndex} {
			p := places[i]
			defer func(offset, length any) { p.in[p.offset], p.in[p.length] = offset, length }(p.in[p.offset], p.in[p.length])
			p.in[p.offset], p.in[p.length] = int64(len(longer)), int32(len(part))
			longer = append(longer, part...)
		}
		longer = joinFooter(longer, footer.Encode())
		file := openWith(t, longer, reader.OpenOptions{Size: int64(len(longer)), Limits: fuzzLimits})

		q := queryOf(column, seed)
		got := scanAnyFile(t, file, q.scan)
		isRight := got.err == nil && slices.Equal(got.indexes, q.want)
		if !isRight && isSound(t, file) {
			t.Fatalf("in a sound file, %v gives the rows %v, want %v; error %v", q.predicate, got.indexes, q.want, got.err)
		}
		if !isRight || !keepsOffsets { // otherwise the rows are compared below with ones that pass
			if i := slices.IndexFunc(got.rows, func(row []any) bool { return q.eval(row) != yes }); i >= 0 {
				t.Fatalf("%v lets through %v", q.predicate, got.rows[i])
			}
		}
		if keepsOffsets {
			got.wantAmong(t, rows)
			if got.err != nil {
				t.Fatalf("%v: %v", q.predicate, got.err)
			}
		}
	})
}

// FuzzFilteredScan binds any filter to a sound file. Pruning must not change its
// rows, and no row passes both the filter and its negation.
func FuzzFilteredScan(f *testing.F) {
	schema, rows, opts := prunableTable()
	opts.RowGroupRows = 16
	dictionary := opts.Default
	dictionary.Encoding, dictionary.EncodingStats = testfile.RLEDictionary, true
	opts.Columns = map[string]testfile.ColumnOptions{"s": dictionary, "b": dictionary}
	file := open(f, testfile.Write(schema, rows, opts))
	for _, text := range []string{
		"n = 40", "n > 1.5e1 AND n NOT IN (20, 21, NULL)", "s LIKE '_1%' OR s >= 'é3'", `s LIKE '%\_%2'`, "s = X'c3a935'",
		"f BETWEEN -0.0 AND DOUBLE 'NaN'", "f != FLOAT '0.5'", "d <=> 1.25 OR d < -1e-9", "b IN (8, 248, 256)",
		"t < '1970-01-20 00:00:00.0001+01:00'", "t = DATE '1970-01-05' OR l IS NULL",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := filter.Parse(text)
		if err != nil || filter.Not(p).Err() != nil {
			return
		}
		scan := reader.Options{Filter: p, Columns: []string{"n"}}
		s, err := file.Scan(t.Context(), scan)
		if err != nil {
			return
		}
		s.Close()
		got := matchingIndexes(t, file, scan)
		scan.DisablePruning = reader.PruneAll
		kerneltest.Portable(func() {
			if want := matchingIndexes(t, file, scan); !slices.Equal(got, want) {
				t.Fatalf("got the rows %v, and %v with neither pruning nor kernels", got, want)
			}
		})
		scan.Filter = filter.Not(p)
		if others := matchingIndexes(t, file, scan); slices.ContainsFunc(others, func(i int64) bool { return slices.Contains(got, i) }) {
			t.Fatalf("got the rows %v, and %v for the negation", got, others)
		}
	})
}
