package tool

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/text/sparktext"
)

// A grid is a table without borders.
type grid struct {
	columns []gridColumn
	rows    [][]string
}

type gridColumn struct {
	heading    string
	alignRight bool
	// shorten cuts a cell to a width. It is nil for a column whose cells must stay whole.
	shorten func(cell string, width int) string
	// readable is a width that the column keeps for as long as others can be narrowed instead.
	readable int
}

const (
	gridGap      = "  "
	minGridWidth = 6 // of a column that is narrowed
)

// widths returns those of the columns. To fit a positive total, it narrows those that allow it.
func (g *grid) widths(total int) []int {
	widths, excess := make([]int, len(g.columns)), len(gridGap)*(len(g.columns)-1)-total
	for c, column := range g.columns {
		widths[c] = sparktext.Width(column.heading)
		for _, row := range g.rows {
			widths[c] = max(widths[c], sparktext.Width(row[c]))
		}
		if total > 0 && column.shorten != nil {
			widths[c] = min(widths[c], total)
		}
		excess += widths[c]
	}
	if total > 0 {
		excess = g.narrow(widths, excess, func(c gridColumn) int { return max(c.readable, minGridWidth) })
		g.narrow(widths, excess, func(gridColumn) int { return minGridWidth })
	}
	return widths
}

// narrow takes the excess from the widest columns that allow it, down to their floors, and returns what is left of it.
func (g *grid) narrow(widths []int, excess int, floor func(gridColumn) int) int {
	for ; excess > 0; excess-- {
		widest := -1
		for c, column := range g.columns {
			if column.shorten != nil && widths[c] > floor(column) && (widest < 0 || widths[c] >= widths[widest]) {
				widest = c
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return excess
}

// write prints the grid, in at most width columns of a terminal if that is positive.
func (g *grid) write(w io.Writer, width int) error {
	headings := make([]string, len(g.columns))
	for c, column := range g.columns {
		headings[c] = column.heading
	}
	out, widths := bufio.NewWriter(w), g.widths(width)
	for _, row := range slices.Concat([][]string{headings}, g.rows) {
		for c, cell := range row {
			if sparktext.Width(cell) > widths[c] {
				cell = g.columns[c].shorten(cell, widths[c])
			}
			if g.columns[c].alignRight {
				cell = strings.Repeat(" ", widths[c]-sparktext.Width(cell)) + cell
			}
			row[c] = sparktext.Pad(cell, widths[c])
		}
		line := strings.TrimRight(strings.Join(row, gridGap), " ")
		if width > 0 {
			line = sparktext.Cut(line, width)
		}
		fmt.Fprintln(out, line)
	}
	return out.Flush()
}

// cutMiddle shortens a name and keeps both its ends, since sibling fields differ only in the last.
func cutMiddle(name string, width int) string {
	end := []rune(name)
	for sparktext.Width(string(end)) > (width-len("..."))*2/3 {
		end = end[max(1, len(end)-width):]
	}
	return sparktext.Cut(name, width-sparktext.Width(string(end))) + string(end)
}
