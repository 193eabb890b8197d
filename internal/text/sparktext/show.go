package sparktext

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/parqvec/parqvec/vector"
)

const minColumnWidth = 3

// Show prints the first n rows as a table. A positive truncate cuts longer
// cells to that length, and aligns them to the right; otherwise they are whole,
// and to the left.
//
// It takes batches only until it has seen n+1 rows, and prints nothing if one of them fails.
func Show(w io.Writer, s *vector.Schema, rows iter.Seq2[*vector.Batch, error], n, truncate int) error {
	return Layout{Rows: n, Truncate: truncate}.Show(w, s, rows)
}

// A Layout says how to show rows. Rows and Truncate are as for [Show].
type Layout struct {
	Rows, Truncate int
	// Vertical prints a line for each column of each row.
	Vertical bool
	// Width, if it is positive, is that of a terminal which the lines must fit.
	Width int
}

// Show is like the function [Show], with this layout.
func (l Layout) Show(w io.Writer, s *vector.Schema, rows iter.Seq2[*vector.Batch, error]) error {
	n := max(l.Rows, 0)
	t := table{widths: make([]int, len(s.Fields)), truncate: l.Truncate}
	t.addLine(func(column int) string { return escape(s.Fields[column].Name) })
	hasMore, err := t.addRows(rows, n)
	if err != nil {
		return err
	}
	out := new(bytes.Buffer)
	var dropped []string
	switch {
	case l.Vertical:
		t.printVertically(out, l.Width)
	case l.Width > 0 && len(s.Fields) > 0:
		dropped = t.fit(s.Fields, l.Width)
		fallthrough
	default:
		t.print(out)
	}
	switch {
	case hasMore && n == 1:
		out.WriteString("only showing top 1 row\n")
	case hasMore:
		fmt.Fprintf(out, "only showing top %d rows\n", n)
	}
	printDropped(out, dropped, l.Width)
	_, err = out.WriteTo(w)
	return err
}

type table struct {
	lines    [][]string // the header, then the rows
	widths   []int
	truncate int
}

func (t *table) addLine(cell func(column int) string) {
	line := make([]string, len(t.widths))
	for column := range line {
		line[column] = cell(column)
		t.widths[column] = max(t.widths[column], minColumnWidth, displayWidth(line[column]))
	}
	t.lines = append(t.lines, line)
}

func (t *table) addRows(rows iter.Seq2[*vector.Batch, error], n int) (hasMore bool, err error) {
	for batch, err := range rows {
		if err != nil {
			return false, err
		}
		if batch.NumColumns() != len(t.widths) {
			return false, fmt.Errorf("a batch has %d columns, but its schema has %d", batch.NumColumns(), len(t.widths))
		}
		for row := range min(n, batch.NumRows()) {
			t.addLine(func(column int) string { return cellText(batch.Column(column), row, t.truncate) })
		}
		n -= batch.NumRows()
		if n < 0 {
			return true, nil
		}
	}
	return false, nil
}

func (t *table) print(out *bytes.Buffer) {
	dashes := make([]string, len(t.widths))
	for column, width := range t.widths {
		dashes[column] = strings.Repeat("-", width)
	}
	border := "+" + strings.Join(dashes, "+") + "+\n"
	out.WriteString(border + t.align(t.lines[0]) + border)
	for _, line := range t.lines[1:] {
		out.WriteString(t.align(line))
	}
	out.WriteString(border)
}

func (t *table) align(line []string) string {
	cells := make([]string, len(line))
	for column, cell := range line {
		padding := strings.Repeat(" ", t.widths[column]-displayWidth(cell))
		if t.truncate > 0 {
			cells[column] = padding + cell
		} else {
			cells[column] = cell + padding
		}
	}
	return "|" + strings.Join(cells, "|") + "|\n"
}
