package rowconv_test

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
)

func readStrings(r io.Reader) ([]rowconv.UnsafeRow, error) {
	return readAll(must(rowconv.NewReader(r, schemaOf(stringType))))
}

func TestStreamInPieces(t *testing.T) {
	want := must(rowsOf(build(t, schemaOf(stringType), []any{"a"}, []any{strings.Repeat("long", 70_000)}, []any{nil})))
	for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		got, err := readStrings(wrap(bytes.NewReader(streamOf(t, want))))
		if err != nil || !slices.EqualFunc(got, want, rowconv.UnsafeRow.Equal) {
			t.Errorf("got %d rows and the error %v", len(got), err)
		}
	}
}

func TestTruncatedStream(t *testing.T) {
	const framed = 4 + 24
	stream := streamOf(t, must(rowsOf(build(t, schemaOf(stringType), []any{"a"}, []any{"b"}))))
	for size := range len(stream) + 1 {
		rows, err := readStrings(bytes.NewReader(stream[:size]))
		if len(rows) != size/framed || errors.Is(err, reader.ErrCorrupt) == (size%framed == 0) {
			t.Errorf("%d bytes: got %d rows and the error %v", size, len(rows), err)
		}
	}
}

func TestFalseLengths(t *testing.T) {
	for length, want := range map[string]string{
		"fffffff8": "length of -8", "00000009": "length of 9", "3ffffff0": "ends inside", "00000008": "row 0 at byte 0: an UnsafeRow of 8",
	} {
		var before, after runtime.MemStats
		r := must(rowconv.NewReader(bytes.NewReader(append(fromHex(length), make([]byte, 100_000)...)), schemaOf(stringType)))
		runtime.ReadMemStats(&before)
		for range 2 { // errors are final
			_, err := r.Next()
			wantError(t, err, reader.ErrCorrupt, want)
		}
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
			t.Errorf("length %s: %d bytes were allocated", length, allocated)
		}
	}
}

func TestFailingStreams(t *testing.T) {
	_, err := readStrings(iotest.ErrReader(io.ErrNoProgress))
	wantError(t, err, io.ErrNoProgress, "row 0")

	pipeReader, pipeWriter := io.Pipe()
	check(t, pipeReader.Close())
	w := rowconv.NewWriter(pipeWriter)
	check(t, w.Write(rowconv.UnsafeRow{}))
	wantError(t, w.Flush(), io.ErrClosedPipe, "")
	wantError(t, w.Write(rowconv.UnsafeRow{}), io.ErrClosedPipe, "")
}
