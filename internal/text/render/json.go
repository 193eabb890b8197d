// Package render prints batches as JSON Lines or CSV, and single values as JSON.
package render

import (
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/vector"
)

// Lines writes batches as text, with a line for each row. Call Flush after the
// last one. It serves one goroutine at a time.
type Lines struct {
	out     jsonform.Output
	columns []*column
	memos   []memo // for each column
	// A line is its opening, each cell with the separator before it, and its ending.
	opening, ending literal
	appendCell      func(buf []byte, row, column int) []byte
	buf             []byte
	// newHeaderless returns another writer of the same format, which prints no header.
	newHeaderless func(w io.Writer) *Lines
}

// NewJSON returns a writer of JSON Lines: an object for each row, with keys in the order of the schema.
func NewJSON(w io.Writer, schema *vector.Schema) *Lines {
	l := &Lines{out: jsonform.Output{W: w}}
	row := newObject(&l.out, schema.Fields)
	for i := range row.members {
		l.columns = append(l.columns, &row.members[i].column)
	}
	l.opening, l.ending, l.appendCell = newLiteral("{"), newLiteral("}\n"), row.appendMember
	l.newHeaderless = func(w io.Writer) *Lines { return NewJSON(w, schema) }
	return l
}

// Write prints the rows of batch, which may be reused afterwards. Once a
// write has failed, every later call returns that error.
func (l *Lines) Write(batch *vector.Batch) error {
	if batch.NumColumns() != len(l.columns) {
		return fmt.Errorf("a batch of %d columns for a schema of %d", batch.NumColumns(), len(l.columns))
	}
	if l.memos == nil {
		l.memos = make([]memo, len(l.columns))
	}
	for i, c := range l.columns {
		if err := c.bind(batch.Column(i)); err != nil {
			return err
		}
		l.memos[i].bind(batchdata.Of(batch).Columns[i], len(l.columns))
	}
	for i := 0; i < batch.NumRows() && l.out.Err == nil; i++ {
		for j := 0; i%prefetchRows == 0 && j < len(l.memos); j++ {
			l.memos[j].prefetch(i)
		}
		l.buf = l.out.Spill(l.appendRow(l.buf, i))
	}
	return l.out.Err
}

func (l *Lines) appendRow(buf []byte, row int) []byte {
	buf = l.opening.appendTo(buf)
	for column := 0; column < len(l.memos); column++ {
		if len(l.memos[column].keys) > 0 {
			if buf, column = appendKnown(buf, l.memos, row, column); column == len(l.memos) {
				break
			}
		}
		start, flushes := len(buf), l.out.Flushes
		buf = l.appendCell(buf, row, column)
		if m := &l.memos[column]; len(m.keys) > 0 && l.out.Flushes == flushes {
			m.misses++
			m.remember(row, buf[start:])
		}
	}
	return l.ending.appendTo(buf)
}

// Flush writes what is still buffered.
func (l *Lines) Flush() error {
	l.buf = l.out.Flush(l.buf)
	return l.out.Err
}
