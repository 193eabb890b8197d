package render_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

// Long batches of few distinct values are printed from memos. Each batch has other strings at the same places.
func TestRepeatedValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 1))
	schema := schemaOf(kind(vector.KindInt64), kind(vector.KindInt32), kind(vector.KindString))
	var gotJSON, gotCSV, wantJSON, wantCSV bytes.Buffer
	json, csv := render.NewJSON(&gotJSON, schema), render.NewCSV(&gotCSV, schema, render.CSVOptions{})
	a, b, c := schema.Fields[0].Name, schema.Fields[1].Name, schema.Fields[2].Name
	fmt.Fprintf(&wantCSV, "%s,%s,%s\n", a, b, c)
	for batch := range 80 {
		var rows [][]any
		for range 200 + rng.IntN(600) {
			wide, narrow := rng.Int64N(1<<(batch%20))-3, rng.Int32N(50)-25
			if batch%7 == 3 && rng.IntN(100) == 0 {
				wide = -0x7452_0FF2_7452_0FF3 // the key of null
			}
			text := fmt.Sprint(batch%10, strings.Repeat(",", 1+rng.IntN(3)*rng.IntN(30)))
			row, wideJSON, wideCSV := []any{wide, narrow, text}, fmt.Sprint(wide), fmt.Sprint(wide)
			if batch%2 == 0 && rng.IntN(5) == 0 {
				row[0], wideJSON, wideCSV = nil, "null", ""
			}
			rows = append(rows, row)
			fmt.Fprintf(&wantJSON, "{%q:%s,%q:%d,%q:%q}\n", a, wideJSON, b, narrow, c, text)
			fmt.Fprintf(&wantCSV, "%s,%d,%q\n", wideCSV, narrow, text)
		}
		for _, lines := range []*render.Lines{json, csv} {
			if err := lines.Write(build(t, schema, rows...)); err != nil {
				t.Fatal(err)
			}
		}
	}
	if json.Flush() != nil || !bytes.Equal(gotJSON.Bytes(), wantJSON.Bytes()) {
		t.Error("the JSON differs")
	}
	if csv.Flush() != nil || !bytes.Equal(gotCSV.Bytes(), wantCSV.Bytes()) {
		t.Error("the CSV differs")
	}
}
