// Package export writes a scan as CSV or as JSON Lines, in the forms of `parqvec cat`.
//
// Batches are formatted in parallel, and written in order. The writer may be called from any
// goroutine, but by one at a time. The rows before an error are written too.
package export

import (
	"fmt"
	"io"
	"iter"

	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

// JSONOptions say how JSON is written. The zero value is the default.
type JSONOptions struct {
	// Threads is the most goroutines that format. 0 means GOMAXPROCS, and 1 starts none.
	Threads int
}

// WriteJSON writes a line for each row: an object, with its keys in the order of the schema.
func WriteJSON(w io.Writer, schema *vector.Schema, batches iter.Seq2[*vector.Batch, error], opts JSONOptions) error {
	if err := check(schema, opts.Threads); err != nil {
		return err
	}
	return render.NewJSON(w, schema).WriteAll(batches, parallel.Threads(opts.Threads))
}

// CSVOptions say how CSV is written. The zero value is the default.
type CSVOptions struct {
	// Threads is as in [JSONOptions].
	Threads int
	// KeepFormulas leaves out the apostrophe before text that a spreadsheet would run as a formula.
	KeepFormulas bool
	// EscapeControls prints control characters as escapes, for a terminal.
	EscapeControls bool
}

// WriteCSV writes a header, and a line for each row. A null is empty, and a nested value is its JSON.
func WriteCSV(w io.Writer, schema *vector.Schema, batches iter.Seq2[*vector.Batch, error], opts CSVOptions) error {
	if err := check(schema, opts.Threads); err != nil {
		return err
	}
	lines := render.NewCSV(w, schema, render.CSVOptions{KeepFormulas: opts.KeepFormulas, EscapeControls: opts.EscapeControls})
	return lines.WriteAll(batches, parallel.Threads(opts.Threads))
}

func check(schema *vector.Schema, threads int) error {
	if threads < 0 {
		return fmt.Errorf("the number of threads, %d, is negative", threads)
	}
	_, err := vector.NewBuilder(schema)
	return err
}
