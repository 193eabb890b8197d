package scanexec_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

func TestKeptBatchesOfAFrameFail(t *testing.T) {
	for _, threads := range []string{"1", "3"} {
		session := scanexec.NewSession()
		must(0, session.Set("parqvec.threads", threads))
		frame := must(must(session.Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(shops())}, "t")).Select("id", "k"))
		var kept []*vector.Batch
		for batch, err := range frame.Batches(t.Context()) {
			kept = append(kept, must(batch, err))
		}
		var mu sync.Mutex
		must(0, frame.ForEach(t.Context(), func(batch *vector.Batch, _ scanexec.Origin) error {
			mu.Lock()
			defer mu.Unlock()
			kept = append(kept, batch)
			return nil
		}))
		if len(kept) < 6 {
			t.Fatalf("kept %d batches, want one at least for each file of each run", len(kept))
		}
		for i, batch := range kept {
			if _, err := vector.Values[int64](batch.Column(0)); !errors.Is(err, vector.ErrExpired) {
				t.Errorf("%s threads, batch %d: got %v, want ErrExpired", threads, i, err)
			}
		}
	}
}
