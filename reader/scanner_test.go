package reader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func numbers(values ...int64) [][]any {
	return makeRows(len(values), func(i int) []any { return []any{values[i]} })
}

func TestChoosingRows(t *testing.T) {
	f := open(t, countingFile(9, testfile.Options{RowGroupRows: 3}))
	for name, c := range map[string]struct {
		opts reader.Options
		want []int64
	}{
		"row groups in the order given": {reader.Options{RowGroups: []int{2, 0}}, []int64{6, 7, 8, 0, 1, 2}},
		"no row group":                  {reader.Options{RowGroups: []int{}}, nil},
		"no range":                      {reader.Options{RowRanges: []reader.RowRange{}}, nil},
		"ranges within row groups":      {reader.Options{RowGroups: []int{1, 2}, RowRanges: []reader.RowRange{{2, 4}, {8, 99}}}, []int64{3, 8}},
		"offset counts chosen rows":     {reader.Options{RowGroups: []int{0, 2}, Offset: 4}, []int64{7, 8}},
		"offset past the end":           {reader.Options{Offset: 10}, nil},
		"limit of zero":                 {reader.Options{Limit: new(int64(0))}, nil},
	} {
		t.Run(name, func(t *testing.T) { wantRows(t, f, c.opts, numbers(c.want...)) })
	}
}

func TestBadOptions(t *testing.T) {
	f := open(t, countingFile(9, testfile.Options{}))
	for want, opts := range map[string]reader.Options{
		"offset -1 is negative":      {Offset: -1},
		"limit -1 is negative":       {Limit: new(int64(-1))},
		"batch size -1 is negative":  {BatchSize: -1},
		"row group 1 does not exist": {RowGroups: []int{1}},
		"row range [3, 6)":           {RowRanges: []reader.RowRange{{0, 4}, {3, 6}}},
	} {
		_, err := f.Scan(t.Context(), opts)
		wantMessage(t, err, want)
	}
}

func TestSkippedRowsAreNotDecoded(t *testing.T) {
	schema := schemaOf(field("n", int64Type), field("s", stringType))
	rows := makeRows(3000, func(i int) []any { return []any{int64(i), fmt.Sprint(i)} })
	f := open(t, testfile.Write(schema, rows, testfile.Options{
		RowGroupRows: 1000,
		Default:      testfile.ColumnOptions{Codec: testfile.Snappy, PageValues: 100},
		BendPage: func(p *testfile.Page) {
			if p.RowGroup != 1 || p.Index != 5 {
				p.Compress = func([]byte) []byte { return []byte("not Snappy") }
			}
		},
	}))
	stats := wantRows(t, f, reader.Options{Offset: 1550, Limit: new(int64(50))}, rows[1550:1600])
	if stats.RowGroupsRead != 1 || stats.PagesRead != 2 || stats.PagesSkipped != 10 || stats.RowsReturned != 50 {
		t.Errorf("got %+v", stats)
	}
}

func TestNoColumnsReadsNothing(t *testing.T) {
	f, source := openSpy(t, countingFile(10_000, testfile.Options{}))
	wantRows(t, f, reader.Options{Columns: []string{}, Offset: 10}, makeRows(9990, func(int) []any { return []any{} }))
	if source.tails != 1 || len(source.reads) != 0 {
		t.Errorf("%d tail reads and the reads %v", source.tails, source.reads)
	}
}

func TestNeighbouringChunksShareARead(t *testing.T) {
	schema := schemaOf()
	for i := range 20 {
		schema.Fields = append(schema.Fields, field(fmt.Sprint("c", i), int64Type))
	}
	rows := makeRows(8000, func(i int) []any { return slices.Repeat([]any{int64(i)}, 20) })
	f, source := openSpy(t, testfile.Write(schema, rows, testfile.Options{RowGroupRows: 2000}))
	want := makeRows(8000, func(i int) []any { return rows[i][:3] })
	stats := wantRows(t, f, reader.Options{Columns: []string{"c8", "c15", "c7"}}, want)
	if len(source.reads) != 8 || stats.ReadCalls != 8 || stats.BytesRead > 3*8000*8+1000 {
		t.Errorf("got the reads %v and %+v, want two for each row group and no other column", source.reads, stats)
	}
}

func TestLargeChunksStream(t *testing.T) {
	schema := schemaOf(field("s", stringType), field("l", listOf(stringType)))
	rows := makeRows(30_000, func(i int) []any {
		text := strings.Repeat(fmt.Sprint(i), i%40)
		return []any{text, []any{text, nil}}
	})
	file := testfile.Write(schema, rows, testfile.Options{Default: testfile.ColumnOptions{PageValues: 777, SplitRows: true}})
	f, source := openSpy(t, file)
	stats := wantRows(t, f, reader.Options{}, rows)
	if stats.BytesRead > int64(len(file)) || stats.ReadCalls > 8 {
		t.Errorf("got %+v for a file of %d bytes", stats, len(file))
	}
	for _, read := range source.reads {
		if read[1] > 1<<20 {
			t.Errorf("a read of %d bytes", read[1])
		}
	}

	path := filepath.Join(t.TempDir(), "large.parquet")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	local, err := reader.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	wantRows(t, local, reader.Options{}, rows)
	wantRows(t, local, reader.Options{Offset: 25_000}, rows[25_000:])
}

func TestKeepDictionariesUntilTheFallback(t *testing.T) {
	rows := makeRows(400, func(i int) []any { return []any{fmt.Sprint("v", i/10)} })
	f := open(t, testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{
		Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary, PageValues: 50, DictionaryLimit: 15},
	}))
	var kept []bool
	for batch, err := range f.Batches(t.Context(), reader.Options{KeepDictionaries: true, BatchSize: 100}) {
		if err != nil {
			t.Fatal(err)
		}
		v := batch.Column(0)
		kept = append(kept, v.IsDictionary())
		if !v.IsDictionary() {
			continue
		}
		_, err = v.Strings()
		wantMessage(t, err, "read it with Dictionary")
		if indices, values, _ := v.Dictionary(); values.Len() != 15 || values.Value(int(indices[99])) != "v9" {
			t.Errorf("got the indices %v into %d values", indices, values.Len())
		}
	}
	if want := []bool{true, false, false, false}; !slices.Equal(kept, want) {
		t.Errorf("batches kept their dictionary: %v, want %v", kept, want)
	}
}

func TestCancellationIsSeenAtTheNextBatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	for _, err := range open(t, countingFile(100, testfile.Options{})).Batches(ctx, reader.Options{BatchSize: 10}) {
		errs = append(errs, err)
		cancel()
	}
	if len(errs) != 2 || errs[0] != nil || !errors.Is(errs[1], context.Canceled) {
		t.Errorf("got %v", errs)
	}
}

func TestScannerAfterItsEnd(t *testing.T) {
	s, err := open(t, countingFile(0, testfile.Options{})).Scan(t.Context(), reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if _, err := s.Next(); !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want EOF", err)
		}
	}
	if err := errors.Join(s.Close(), s.Close()); err != nil {
		t.Error(err)
	}
	_, err = s.Next()
	wantMessage(t, err, "closed")
}

func TestMetadata(t *testing.T) {
	file := countingFile(10, testfile.Options{
		RowGroupRows: 6, CreatedBy: "a writer", Metadata: map[string]string{"k": "v"},
		Default: testfile.ColumnOptions{Codec: testfile.Gzip, Statistics: true, PageIndex: true},
	})
	f := open(t, file)
	if m := f.Metadata(); m.Size != int64(len(file)) || m.CreatedBy != "a writer" || !slices.Equal(m.KeyValues, []reader.KeyValue{{"k", "v"}}) {
		t.Errorf("got %+v", m)
	}
	group, err := f.RowGroup(1)
	if err != nil {
		t.Fatal(err)
	}
	got := group.Columns[0]
	want := reader.ColumnChunk{
		Path: []string{"n"}, Type: vector.Type{Kind: vector.KindInt64}, PhysicalType: "INT64", Codec: "GZIP", Encodings: []string{"PLAIN", "RLE"},
		NumValues: 4, Offset: got.Offset, CompressedSize: got.CompressedSize, UncompressedSize: got.UncompressedSize,
		HasPageIndex: true, Statistics: reader.Statistics{Min: int64(6), Max: int64(9)},
	}
	if diff := cmp.Diff(reader.RowGroup{FirstRow: 6, NumRows: 4, Columns: []reader.ColumnChunk{want}}, group); diff != "" {
		t.Error(diff)
	}
}

func TestBinaryAsString(t *testing.T) {
	file := testfile.Write(schemaOf(field("b", vector.Type{Kind: vector.KindBinary})), [][]any{{[]byte("text")}}, testfile.Options{})
	source := &spySource{file: file}
	f, err := reader.OpenSource(t.Context(), source, reader.OpenOptions{BinaryAsString: true, Size: int64(len(file))})
	if err != nil || source.tails != 0 {
		t.Fatal(err, source.tails)
	}
	wantRows(t, f, reader.Options{}, [][]any{{"text"}})
}
