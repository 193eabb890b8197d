package sparktext

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/vector"
)

// minFittedWidth is the least that a column of text is narrowed to.
const minFittedWidth = 12

// fit makes the table at most width wide, and returns the names of the columns that it had to drop from its end.
// It first narrows columns of text, unless cells are to be whole. Numbers and times are of no use once they are cut.
func (t *table) fit(fields []vector.Field, width int) (dropped []string) {
	least := slices.Clone(t.widths)
	for column := range least {
		if t.truncate > 0 && isText(&fields[column].Type) {
			least[column] = min(least[column], max(minFittedWidth, displayWidth(t.lines[0][column])))
		}
	}
	kept, room := 0, width-1
	for kept < len(least) && (kept == 0 || least[kept] < room) {
		room -= least[kept] + 1
		kept++
	}
	if room < 0 && t.truncate > 0 {
		least[0] = max(minColumnWidth, least[0]+room)
	}
	// The narrowed columns share what room is left.
	for hasGrown := true; hasGrown; {
		hasGrown = false
		for column := 0; column < kept && room > 0; column++ {
			if least[column] < t.widths[column] {
				least[column]++
				room, hasGrown = room-1, true
			}
		}
	}
	dropped, t.widths = t.lines[0][kept:], least[:kept]
	for i, line := range t.lines {
		t.lines[i] = line[:kept]
		for column, width := range t.widths {
			line[column] = Cut(line[column], width)
		}
	}
	return dropped
}

func isText(t *vector.Type) bool {
	return len(t.Fields) > 0 || slices.Contains([]vector.Kind{vector.KindString, vector.KindBinary, vector.KindFixedBinary, vector.KindVariant}, t.Kind)
}

func printDropped(out *bytes.Buffer, names []string, width int) {
	if len(names) == 0 {
		return
	}
	noun := "columns"
	if len(names) == 1 {
		noun = "column"
	}
	fmt.Fprintln(out, Cut(fmt.Sprintf("%d more %s: %s", len(names), noun, strings.Join(names, ", ")), width))
	fmt.Fprintln(out, Cut("see them with --vertical, or choose with --columns", width))
}

// printVertically prints each row as a record, with a line for each column. A positive width bounds the lines.
func (t *table) printVertically(out *bytes.Buffer, width int) {
	const margins = len("  |  ")
	names, rows := t.lines[0], t.lines[1:]
	nameWidth, valueWidth := widest(names), minColumnWidth
	for _, row := range rows {
		valueWidth = max(valueWidth, widest(row))
	}
	if width > 0 && t.truncate > 0 {
		nameWidth = min(nameWidth, max(minColumnWidth, width/2, width-margins-valueWidth))
		valueWidth = min(valueWidth, max(minColumnWidth, width-margins-nameWidth))
	}
	for i, row := range rows {
		heading, ruleWidth := fmt.Sprintf("-RECORD %d", i), nameWidth+valueWidth+margins
		if width > 0 {
			ruleWidth = min(ruleWidth, width)
		}
		fmt.Fprintln(out, heading+strings.Repeat("-", max(0, ruleWidth-len(heading))))
		for column, cell := range row {
			if cell = Cut(cell, valueWidth); width == 0 { // on a terminal, padding could only wrap
				cell = Pad(cell, valueWidth) + " "
			}
			fmt.Fprintf(out, " %s | %s\n", Pad(Cut(names[column], nameWidth), nameWidth), cell)
		}
	}
	if len(rows) == 0 {
		out.WriteString("(0 rows)\n")
	}
}

func widest(cells []string) int {
	width := minColumnWidth
	for _, cell := range cells {
		width = max(width, displayWidth(cell))
	}
	return width
}

// Width returns the columns of a terminal that s fills.
func Width(s string) int { return displayWidth(s) }

// Pad adds spaces to s until it fills width columns of a terminal.
func Pad(s string, width int) string { return s + strings.Repeat(" ", max(0, width-displayWidth(s))) }

// Cut shortens s to at most width columns of a terminal, with dots at its end.
func Cut(s string, width int) string {
	if displayWidth(s) <= width {
		return s
	}
	dots := ellipsis[:min(len(ellipsis), max(width, 0))]
	room := width - len(dots)
	for i, r := range s {
		if room -= displayWidth(string(r)); room < 0 {
			return s[:i] + dots
		}
	}
	return dots
}
