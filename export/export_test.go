package export_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

var schema = &vector.Schema{Fields: []vector.Field{
	{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}, {Name: "s", Type: vector.Type{Kind: vector.KindString}},
}}

// table returns batches with their text. One value is larger than a worker's buffer.
func table(t *testing.T) (batches iter.Seq2[*vector.Batch, error], json, csv string) {
	var rows [][]any
	var jsonText, csvText strings.Builder
	for n := range int64(3000) {
		text := fmt.Sprint("row ", n)
		if n == 1234 {
			text = strings.Repeat("x", 5<<20)
		}
		rows = append(rows, []any{n, text})
		fmt.Fprintf(&jsonText, "{\"n\":%d,\"s\":%q}\n", n, text)
		fmt.Fprintf(&csvText, "%d,%s\n", n, text)
	}
	data := testfile.Write(schema, rows, testfile.Options{RowGroupRows: 1000, Default: testfile.ColumnOptions{PageValues: 150}})
	f, err := reader.New(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return f.Batches(t.Context(), reader.Options{BatchSize: 70}), jsonText.String(), "n,s\n" + csvText.String()
}

func TestRowsKeepTheirOrderOnAnyThreads(t *testing.T) {
	batches, json, csv := table(t)
	errLate := errors.New("late")
	failing := func(yield func(*vector.Batch, error) bool) {
		batches(yield)
		yield(nil, errLate)
	}
	for _, threads := range []int{1, 2, 7} {
		var out bytes.Buffer
		if err := export.WriteCSV(&out, schema, batches, export.CSVOptions{Threads: threads}); err != nil || out.String() != csv {
			t.Errorf("%d threads: %v, or the CSV differs", threads, err)
		}
		out.Reset()
		if err := export.WriteJSON(&out, schema, failing, export.JSONOptions{Threads: threads}); !errors.Is(err, errLate) || out.String() != json {
			t.Errorf("%d threads: %v, or the JSON before the error differs", threads, err)
		}
	}
}

// A fullDisk fails one write, and would take those after it.
type fullDisk struct {
	bytes.Buffer
	failAt int
}

func (d *fullDisk) Write(p []byte) (int, error) {
	d.failAt--
	if d.failAt == 0 {
		return 0, io.ErrShortWrite
	}
	return d.Buffer.Write(p)
}

func TestNothingFollowsAFailedWrite(t *testing.T) {
	batches, json, _ := table(t)
	for _, threads := range []int{1, 3} {
		for failAt := 1; failAt < 25; failAt += 5 {
			out := &fullDisk{failAt: failAt}
			err := export.WriteJSON(out, schema, batches, export.JSONOptions{Threads: threads})
			if !errors.Is(err, io.ErrShortWrite) || !strings.HasPrefix(json, out.String()) {
				t.Errorf("%d threads, write %d: %v, or the text has a gap", threads, failAt, err)
			}
		}
	}
}
