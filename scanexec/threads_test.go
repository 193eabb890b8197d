package scanexec_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// The synctest bubble also shows that no goroutine is left behind.
func TestThreadsAcrossFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		files, all := fstest.MapFS{}, []int64{}
		for i := range int64(100) {
			files[fmt.Sprintf("t/%03d", i)], all = parquet(idSchema, ids(3*i, 3*i+1, 3*i+2)...), append(all, 3*i, 3*i+1, 3*i+2)
		}
		s := newSession(t, "parqvec.threads=3", "spark.sql.files.minPartitionNum=4")
		frame := load(t, s, files, scanexec.LoadOptions{})
		wantRows(t, frame, ids(all...))
		wantRows(t, must(frame.Limit(7)), ids(all[:7]...))

		found := make([][]int64, 3)
		err := frame.ForEach(t.Context(), func(batch *vector.Batch, from scanexec.Origin) error {
			values, err := vector.Values[int64](batch.Column(0))
			found[from.Worker] = append(found[from.Worker], values...)
			return err
		})
		if got := slices.Sorted(slices.Values(slices.Concat(found...))); err != nil || !slices.Equal(got, all) {
			t.Errorf("got %v and %v", err, got)
		}

		files["t/010"].Data[4] ^= 0xff
		rows, err := collect(frame.Batches(t.Context()))
		wantError(t, err, "t/010")
		if len(rows) != 30 {
			t.Errorf("%d rows came before the error", len(rows))
		}
		wantError(t, frame.ForEach(t.Context(), func(*vector.Batch, scanexec.Origin) error { return nil }), "t/010")
	})
}

func TestFewRowsOpenNoFileAhead(t *testing.T) {
	files := fstest.MapFS{}
	for i := range int64(20) {
		files[fmt.Sprintf("t/%02d", i)] = parquet(idSchema, ids(i)...)
	}
	synctest.Test(t, func(t *testing.T) {
		s := newSession(t, "parqvec.threads=3", "spark.sql.files.minPartitionNum=1")
		plan := must(must(load(t, s, files, scanexec.LoadOptions{}).Limit(1)).PlanBatches(t.Context()))
		for _, err := range plan.Batches(t.Context()) {
			synctest.Wait() // gives any worker the time to read ahead
			if err != nil {
				t.Fatal(err)
			}
		}
		if n := metricsOf(plan.Children[0])["rowGroupsRead"]; n != 1 {
			t.Errorf("read %d row groups for one row", n)
		}
	})
}
