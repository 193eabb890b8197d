package tool

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/aggregate"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

func writeStatsJSON(w io.Writer, summaries []aggregate.Summary) error {
	quote := func(text string) string { return render.Scalar(vector.Type{Kind: vector.KindString}, text) }
	orNull := func(value string) string { return cmp.Or(value, "null") }
	out := bufio.NewWriter(w)
	for _, s := range summaries {
		distinct := "null"
		if s.Distinct != nil {
			distinct = fmt.Sprint(*s.Distinct)
		}
		histogram, err := json.Marshal(s.Histogram)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, `{"column":%s,"type":%s,"count":%d,"nulls":%d,"nans":%d,"min":%s,"max":%s,"mean":%s,"sum":%s,`,
			quote(s.Column), quote(s.Type.String()), s.Count, s.Nulls, s.NaNs, orNull(s.Min), orNull(s.Max), orNull(s.Mean), orNull(s.Sum))
		fmt.Fprintf(out, `"distinct":%s,"distinct_exact":%t,"histogram":%s}`+"\n", distinct, s.IsDistinctExact, histogram)
	}
	return out.Flush()
}

// maxBoundWidth is the most that a value takes in the table of statistics, on any terminal or none.
const maxBoundWidth = 32

const dateWidth = len("2006-01-02")

var clockPattern = regexp.MustCompile(`^\d\d:\d\d:\d\d$`)

func writeStatsTable(w io.Writer, summaries []aggregate.Summary, width int) error {
	table := grid{columns: []gridColumn{
		{heading: "column", shorten: cutMiddle, readable: 24},
		{heading: "nulls", alignRight: true},
		{heading: "distinct", alignRight: true},
		{heading: "min", alignRight: true, shorten: cutValue, readable: dateWidth},
		{heading: "max", alignRight: true, shorten: cutValue, readable: dateWidth},
		{heading: "mean", alignRight: true, shorten: cutValue, readable: dateWidth},
		{heading: "histogram"},
	}}
	var notes []string
	for _, s := range summaries {
		name, distinct := render.Printable(s.Column), ""
		if s.Distinct != nil && s.IsDistinctExact {
			distinct = fmt.Sprint(*s.Distinct)
		} else if s.Distinct != nil {
			distinct = fmt.Sprint("~", *s.Distinct)
		}
		table.rows = append(table.rows, []string{name, fmt.Sprint(s.Nulls), distinct,
			boundCell(&s.Type, s.Min), boundCell(&s.Type, s.Max), rounded(cellOf(s.Mean)), sparkline(s.Histogram)})
		if s.NaNs > 0 {
			notes = append(notes, fmt.Sprintf("%s has %s", name, plural(s.NaNs, "NaN")))
		}
	}
	if len(summaries) > 0 {
		notes = slices.Insert(notes, 0, plural(summaries[0].Count+summaries[0].Nulls, "row"))
	}
	if err := table.write(w, width); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n%s\n", strings.Join(notes, "\n"))
	return err
}

// boundCell keeps the quotes of a string of digits, which is neither ordered nor to be rounded as a number.
func boundCell(t *vector.Type, value string) string {
	cell := cellOf(value)
	if _, err := strconv.ParseFloat(cell, 64); err == nil && t.Kind == vector.KindString {
		cell = value
	}
	return cutValue(cell, maxBoundWidth)
}

// cellOf returns a value in JSON without its quotes, unless it could then be missed or be taken for a null.
func cellOf(value string) string {
	var text string
	if json.Unmarshal([]byte(value), &text) == nil && text != "" && text != "null" && text == strings.TrimSpace(text) {
		value = text
	}
	return render.Printable(value)
}

// rounded keeps six digits of a number, or all of those before the point. Any other text stays as it is.
func rounded(cell string) string {
	x, err := strconv.ParseFloat(cell, 64)
	switch magnitude := max(x, -x); {
	case err != nil || !json.Valid([]byte(cell)):
		return cell
	case magnitude >= 1e5 && magnitude < 1e15:
		return strconv.FormatFloat(x, 'f', 0, 64)
	default:
		return strconv.FormatFloat(x, 'g', 6, 64)
	}
}

// cutValue shortens a cell. A number loses digits but not its magnitude, and a time loses its finest parts.
func cutValue(cell string, width int) string {
	if sparktext.Width(cell) <= width {
		return cell
	}
	if x, err := strconv.ParseFloat(cell, 64); err == nil {
		for digits := min(width, 15); digits > 0; digits-- {
			if short := strconv.FormatFloat(x, 'g', digits, 64); len(short) <= width {
				return short
			}
		}
	}
	if len(cell) > dateWidth && width >= dateWidth && cell[4] == '-' && cell[7] == '-' && (cell[dateWidth] == 'T' || cell[dateWidth] == ' ') {
		for _, length := range []int{len("2006-01-02T15:04:05"), len("2006-01-02T15:04"), dateWidth} {
			if length <= width && length <= len(cell) {
				return head(cell, length)
			}
		}
	}
	if clock, _, _ := strings.Cut(cell, "."); len(clock) <= width && clockPattern.MatchString(clock) {
		return clock
	}
	return sparktext.Cut(cell, width)
}

// sparkline draws a bar for each count. Only a count of 0 has none.
func sparkline(counts []int64) string {
	var line []rune
	for _, n := range counts {
		if n == 0 {
			line = append(line, ' ')
		} else {
			line = append(line, '▁'+rune(7*float64(n)/float64(slices.Max(counts))+0.5))
		}
	}
	return string(line)
}

// writeGroupsTable prints the keys and the count of each group, and its share of all rows.
func writeGroupsTable(w io.Writer, schema *vector.Schema, groups batches, numRows int64, width int) error {
	const barWidth = 12
	var table grid
	numKeys := len(schema.Fields) - 1
	for _, key := range schema.Fields[:numKeys] {
		table.columns = append(table.columns, gridColumn{heading: render.Printable(key.Name), shorten: sparktext.Cut})
	}
	table.columns = append(table.columns, gridColumn{heading: "count", alignRight: true}, gridColumn{heading: "share", alignRight: true}, gridColumn{})
	var largest int64
	err := each(groups, func(batch *vector.Batch) error {
		counts, err := vector.Values[int64](batch.Column(numKeys))
		rows := make([][]string, len(counts))
		for c := 0; c < numKeys && err == nil; c++ {
			err = appendCells(rows, batch.Column(c))
		}
		for i, n := range counts {
			largest = max(largest, n)
			share, bar := 100*float64(n)/float64(numRows), appendBar(nil, float64(n)/float64(largest), barWidth)
			table.rows = append(table.rows, append(rows[i], fmt.Sprint(n), fmt.Sprintf("%.1f%%", share), string(bar)))
		}
		return err
	})
	if err != nil {
		return err
	}
	return table.write(w, width)
}

func appendCells(rows [][]string, v vector.Vector) error {
	var text strings.Builder
	values, err := render.NewValues(v, &text)
	for i := 0; i < len(rows) && err == nil; i++ {
		text.Reset()
		err = values.Write(i)
		rows[i] = append(rows[i], cellOf(text.String()))
	}
	return err
}

func plural[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
