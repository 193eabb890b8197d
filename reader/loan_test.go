package reader_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func wantExpiredPanic(t *testing.T, name string, use func()) {
	t.Helper()
	defer func() {
		if err, _ := recover().(error); !errors.Is(err, vector.ErrExpired) {
			t.Errorf("%s: got the panic %v, want ErrExpired", name, err)
		}
	}()
	use()
}

// kept is what a program might keep of a batch of loanFile.
type kept struct {
	batch            *vector.Batch
	row              vector.Row
	numbers, element vector.Vector
}

func keep(batch *vector.Batch) kept {
	_, element, _ := batch.Column(1).List()
	return kept{batch, batch.Row(0), batch.Column(0), element}
}

func (k kept) wantPartsExpired(t *testing.T) {
	t.Helper()
	_, valuesErr := vector.Values[int64](k.numbers)
	_, stringsErr := k.element.Strings()
	if !errors.Is(valuesErr, vector.ErrExpired) || !errors.Is(stringsErr, vector.ErrExpired) {
		t.Errorf("got the errors %v and %v, want ErrExpired", valuesErr, stringsErr)
	}
	for name, use := range map[string]func(){
		"Row.Value": func() { k.row.Value(0) }, "Row.Values": func() { k.row.Values() },
		"Len": func() { k.numbers.Len() }, "IsNull": func() { k.numbers.IsNull(0) }, "Value": func() { k.element.Value(0) },
		"NullCount": func() { k.numbers.NullCount() }, "Validity": func() { k.numbers.Validity() },
	} {
		wantExpiredPanic(t, name, use)
	}
}

func (k kept) wantExpired(t *testing.T) {
	t.Helper()
	k.wantPartsExpired(t)
	_, err := vector.Values[int64](k.batch.Column(0))
	wantMessage(t, err, "Clone")
	for name, use := range map[string]func(){
		"NumRows": func() { k.batch.NumRows() }, "Clone": func() { k.batch.Clone() }, "RowIndexes": func() { k.batch.RowIndexes() },
		"Row": func() { k.batch.Row(0) }, "Rows": func() { rowsOf(k.batch) },
	} {
		wantExpiredPanic(t, name, use)
	}
}

func loanFile(t *testing.T) (*reader.File, [][]any) {
	rows := makeRows(2000, func(i int) []any { return []any{int64(i), []any{fmt.Sprint(i)}} })
	opts := inflated(testfile.Options{RowGroupRows: 500}, 10_000)
	return open(t, testfile.Write(schemaOf(field("n", int64Type), field("l", listOf(stringType))), rows, opts)), rows
}

func TestKeptBatchesFail(t *testing.T) {
	f, _ := loanFile(t)
	for _, threads := range []int{1, 3} {
		opts := reader.Options{Threads: threads, BatchSize: 100}
		var all []kept
		for batch, err := range f.Batches(t.Context(), opts) {
			if err != nil {
				t.Fatal(err)
			}
			if len(all) > 0 {
				all[len(all)-1].wantExpired(t)
				all[0].wantPartsExpired(t)
			}
			all = append(all, keep(batch))
		}
		for batch := range f.Batches(t.Context(), opts) {
			all = append(all, keep(batch))
			break
		}
		var mu sync.Mutex
		err := f.ForEach(t.Context(), opts, func(batch *vector.Batch, _ reader.Origin) error {
			mu.Lock()
			defer mu.Unlock()
			all = append(all, keep(batch))
			return nil
		})
		if err != nil || len(all) < 41 {
			t.Fatalf("kept %d batches, %v", len(all), err)
		}
		for _, k := range all {
			k.wantExpired(t)
		}
	}
}

func TestCloneIntoLeavesALentBatchAlone(t *testing.T) {
	f, rows := loanFile(t)
	var first, previous *vector.Batch
	var got [][]any
	for batch, err := range f.Batches(t.Context(), reader.Options{BatchSize: 100, Threads: 1}) {
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = batch.Clone()
		}
		for _, dst := range []*vector.Batch{batch, previous, first, new(vector.Batch)} {
			if diff := testfile.Diff(rows[:100], rowsOf(first.CloneInto(dst))); diff != "" {
				t.Fatal(diff)
			}
		}
		got, previous = append(got, rowsOf(batch)...), batch
	}
	if diff := testfile.Diff(rows, got); diff != "" {
		t.Error(diff)
	}
}
