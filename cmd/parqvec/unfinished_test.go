package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func TestUnsafeRowsEndInsideARowAfterAnError(t *testing.T) {
	file := numbers(testfile.Options{BendFooter: func(footer testfile.Struct) { footer.At(4, 1, 1, 0, 3)[9] = int64(1) << 40 }})
	stream := fail(t, "cat", "--format=unsaferow", tempFile(t, file)).stdout
	rows, err := rowconv.NewReader(strings.NewReader(stream), &vector.Schema{Fields: []vector.Field{{Type: vector.Type{Kind: vector.KindInt32}}}})
	numRows := -1
	for ; err == nil; numRows++ {
		_, err = rows.Next()
	}
	if numRows != 2 || !errors.Is(err, reader.ErrCorrupt) {
		t.Errorf("read %d rows, and then got %v", numRows, err)
	}
}
