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
	"github.com/parqvec/parqvec/internal/text/savedtext"
	"github.com/parqvec/parqvec/vector"
)

// textSource reads a row for each line. Unless a byte order mark says UTF-16, the bytes of a line pass unchanged.
type textSource struct{}

type textRelation struct{ streamRelation }

const (
	maxLineBytes  = 256 << 20
	linesPerBatch = 4096
	textReadSize  = 64 << 10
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

	lines := bufio.NewScanner(savedtext.NewReader(bufio.NewReaderSize(file, textReadSize)))
	lines.Buffer(make([]byte, textReadSize), maxLineBytes)
	lines.Split(new(lineSplitter).split)
	// After a failed read the scanner would return its partial buffer as a last line.
	for lines.Scan() && lines.Err() == nil {
		if err := column.AppendSpan(values, lines.Bytes()); err != nil {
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

// A lineSplitter ends a line at LF, CR LF or CR, as Spark does.
type lineSplitter struct {
	searched int // bytes of the current line, so that a long one is not searched again after each read
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	if i := bytes.IndexAny(data[s.searched:], "\r\n"); i >= 0 {
		end = s.searched + i
	}
	s.searched = 0
	switch rest := data[end:]; {
	case len(data) == 0, !atEOF && (len(rest) == 0 || string(rest) == "\r"):
		s.searched = end
		return 0, nil, nil
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return min(end+1, len(data)), data[:end], nil
	}
}
