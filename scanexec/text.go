package scanexec

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// textSource reads a row for each line. The bytes of a line pass unchanged.
type textSource struct{}

type textRelation struct{ streamRelation }

const (
	maxLineBytes  = 256 << 20
	linesPerBatch = 4096
	byteOrderMark = "\ufeff"
)

func (textSource) Read(ctx context.Context, request Request) (Relation, error) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "value", Type: vector.Type{Kind: vector.KindString}, Nullable: true}}}
	files, err := newStreamRelation(ctx, schema, request)
	return textRelation{files}, err
}

func (r textRelation) relisted(report func(Skipped)) Relation {
	return textRelation{r.withNewListing(report)}
}

func (r textRelation) NewScan(ctx context.Context, _ Query) (Scan, error) {
	files, err := r.index.Files(ctx, nil)
	lines := func(ctx context.Context, partition int) batches {
		return generate(func(emit func(*vector.Batch) bool) error {
			return r.read(ctx, files[partition], func(file io.Reader) error { return r.readLines(file, emit) })
		})
	}
	return Scan{Schema: r.schema, Partitions: len(files), Batches: lines}, err
}

func (r textRelation) readLines(file io.Reader, emit func(*vector.Batch) bool) error {
	values := column.New(column.Spans, column.SpanWidth)
	data := &column.Batch{Columns: []*column.Data{values}}
	batch := batchdata.View(r.schema, data)
	flush := func() bool {
		defer values.Truncate(0)
		data.Rows = values.Len
		return emit(batch)
	}

	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), maxLineBytes)
	lines.Split(splitLines)
	// After a failed read the scanner would return its partial buffer as a last line.
	for prefix := byteOrderMark; lines.Scan() && lines.Err() == nil; prefix = "" {
		if err := column.AppendSpan(values, bytes.TrimPrefix(lines.Bytes(), []byte(prefix))); err != nil {
			return err
		}
		if (values.Len == linesPerBatch || len(values.Bytes) >= bytesPerBatch) && !flush() {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errs.Limit("a line is longer than the limit of %d bytes", maxLineBytes)
	}
	if lines.Err() == nil && values.Len > 0 {
		flush()
	}
	return lines.Err()
}

// splitLines ends a line at LF, CR LF or CR, as Spark does.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}
