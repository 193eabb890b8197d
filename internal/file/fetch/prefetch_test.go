package fetch

import "testing"

// Each step of a prefetcher goes through its row groups, so keeping those that were pruned would take quadratic time.
func TestHoldingAllKeepsNoRowGroupWithoutReads(t *testing.T) {
	a := NewPrefetcher(PrefetchOptions{
		Context: t.Context(), ParallelReads: 4, Workers: 2, PlanNext: func() (int, []Read, bool) { return 0, nil, false },
	})
	defer a.Close()
	if !a.HoldAll(0) {
		t.Fatal("no bytes are too many to hold")
	}
	for sequence := range 100 {
		first, second := a.Open(sequence+1), a.Open(sequence+1)
		first.Close()
		second.Close()
	}
	if len(a.groups) > 0 {
		t.Errorf("%d row groups are kept", len(a.groups))
	}
}
