package scanexec_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func TestRowsTakenOutOfOrderCountTowardsScanBytes(t *testing.T) {
	const numRows, scanBytes = 4000, 2 << 20
	var rows [][]any
	var ascending []int64
	for i := range int64(numRows) {
		rows, ascending = append(rows, []any{fmt.Sprintf("%01000d", i)}), append(ascending, i)
	}
	descending := slices.Clone(ascending)
	slices.Reverse(descending)
	files := fstest.MapFS{"t/a": {Data: testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{RowGroupRows: 100})}}

	frame := load(t, newSession(t), files, scanexec.LoadOptions{Options: map[string]string{"maxScanBytes": fmt.Sprint(scanBytes)}})
	source := must(storage.FromFS(files).Open(t.Context(), "t/a", ""))
	file := must(reader.OpenSource(t.Context(), source, reader.OpenOptions{Limits: reader.Limits{ScanBytes: scanBytes}}))
	defer file.Close()
	for name, take := range map[string]func([]int64) ([][]any, error){
		"file":  func(n []int64) ([][]any, error) { return collect(file.Take(t.Context(), n, reader.Options{})) },
		"frame": func(n []int64) ([][]any, error) { return collect(must(frame.Take(n)).Batches(t.Context())) },
		"frame with a limit": func(n []int64) ([][]any, error) {
			return collect(must(must(frame.Limit(numRows)).Take(n)).Batches(t.Context()))
		},
	} {
		for _, numbers := range [][]int64{ascending, descending[:1000]} {
			got, err := take(numbers)
			if err != nil || !slices.EqualFunc(got, numbers, func(row []any, n int64) bool { return row[0] == rows[n][0] }) {
				t.Errorf("%s: got %d of %d rows (%v)", name, len(got), len(numbers), err)
			}
		}
		_, err := take(descending)
		if !errors.Is(err, reader.ErrLimit) {
			t.Fatalf("%s: got %v", name, err)
		}
		wantError(t, err, "ScanBytes=2097152", "ascending")
	}
}
