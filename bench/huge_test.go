package bench

import (
	"context"
	"encoding/binary"
	"io"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

const (
	hugePageRows = 125_000 // a page of 1 MB
	magic        = "PAR1"
)

// A hugeFile generates its bytes as they are read. It has one row group, with the columns a and b. Each page
// holds 0, 1, 2 and so on, but its last value is the negated number of the page in the file.
//
// It is a reader.Source, and a storage.FS in which every path leads to it.
type hugeFile struct {
	page, tail []byte
	numPages   int64 // of each column
}

func newHugeFile(numPages int64) *hugeFile {
	var pageSize int64
	stretch := func(footer testfile.Struct) {
		pageSize = footer.At(4, 0, 1, 0, 3)[7].(int64)
		numRows, size := numPages*hugePageRows, numPages*pageSize
		footer[3], footer.At(4, 0)[3] = numRows, numRows
		for i := range 2 {
			chunk := footer.At(4, 0, 1, i, 3)
			chunk[5], chunk[6], chunk[7], chunk[9] = numRows, size, size, int64(len(magic))+int64(i)*size
		}
	}
	small := pairs(hugePageRows, testfile.Options{Default: testfile.ColumnOptions{PageValues: hugePageRows}, BendFooter: stretch})[len(magic):]
	return &hugeFile{page: small[:pageSize], tail: small[2*pageSize:], numPages: numPages}
}

func (h *hugeFile) dataEnd() int64 { return int64(len(magic)) + 2*h.numPages*int64(len(h.page)) }
func (h *hugeFile) size() int64    { return h.dataEnd() + int64(len(h.tail)) }

// from returns some of the bytes that start at offset.
func (h *hugeFile) from(offset int64) []byte {
	switch {
	case offset < int64(len(magic)):
		return []byte(magic)[offset:]
	case offset >= h.dataEnd():
		return h.tail[offset-h.dataEnd():]
	}
	offset -= int64(len(magic))
	number, within, last := offset/int64(len(h.page)), int(offset%int64(len(h.page))), len(h.page)-8
	if within < last {
		return h.page[within:last]
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(-number))[within-last:]
}

func (h *hugeFile) ReadAt(_ context.Context, p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		if offset+int64(n) >= h.size() {
			return n, io.EOF
		}
		n += copy(p[n:], h.from(offset+int64(n)))
	}
	return n, nil
}

func (h *hugeFile) ReadTail(ctx context.Context, p []byte) (int, int64, error) {
	n, err := h.ReadAt(ctx, p, h.size()-int64(len(p)))
	return n, h.size(), err
}

func (h *hugeFile) Stat(_ context.Context, path string) (storage.Entry, error) {
	return storage.Entry{Name: path, Size: h.size()}, nil
}

func (h *hugeFile) List(context.Context, string) ([]storage.Entry, error)       { return nil, nil }
func (h *hugeFile) Open(context.Context, string, string) (reader.Source, error) { return h, nil }
func (h *hugeFile) URI(path string) string                                      { return "huge:" + path }

// Each chunk takes 40 GB, so its offset, its size and its number of rows all pass 2³².
func TestValuesPast32Bits(t *testing.T) {
	const numPages, numRows = 40_000, int64(40_000 * hugePageRows)
	huge := newHugeFile(numPages)
	f, err := reader.OpenSource(t.Context(), huge, reader.OpenOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// The last two rows, each with a, b and its index.
	want := []any{int64(hugePageRows - 2), int64(hugePageRows - 2), numRows - 2, int64(1 - numPages), int64(1 - 2*numPages), numRows - 1}
	lastTwo := filter.Or(filter.Lt("b", 0), filter.Eq("a", hugePageRows-2))
	apart := []reader.RowRange{{Start: 1 << 32, End: 1<<32 + 1}, {Start: numRows - 2, End: numRows}}
	for name, opts := range map[string]reader.Options{
		"offset": {Offset: numRows - 2},
		"range":  {RowRanges: []reader.RowRange{{Start: numRows - 2, End: numRows}}},
		"filter": {Filter: lastTwo, Threads: 1, RowRanges: []reader.RowRange{{Start: numRows - hugePageRows, End: numRows}}},
		"ranges": {Filter: lastTwo, RowRanges: apart},
	} {
		var got []any
		opts.RowIndexes = true
		for batch, err := range f.Batches(t.Context(), opts) {
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for i, index := range batch.RowIndexes() {
				got = append(append(got, batch.Row(i).Values()...), index)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}

	frame := must(scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: huge}, "huge"))
	frame = must(must(must(frame.Select("b")).Offset(hugePageRows - 1)).Limit(1))
	var got []any
	err = frame.ForEach(t.Context(), func(batch *vector.Batch, _ scanexec.Origin) error {
		got = append(got, batch.Row(0).Values()...)
		return nil
	})
	if err != nil || !slices.Equal(got, []any{int64(-numPages)}) {
		t.Errorf("the first page of b ends with %v, %v", got, err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
