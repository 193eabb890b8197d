package cache

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestConcurrentCallersShareOneCall(t *testing.T) {
	m := Map[int, int]{Max: 4}
	var calls atomic.Int32
	var callers sync.WaitGroup
	for i := range 64 {
		callers.Go(func() {
			got, err := m.Get(i%4, func() (int, error) { calls.Add(1); return i % 4 * 10, nil })
			if got != i%4*10 || err != nil {
				t.Errorf("key %d gave %d, %v", i%4, got, err)
			}
		})
	}
	callers.Wait()
	if calls.Load() != 4 {
		t.Errorf("%d calls for 4 keys", calls.Load())
	}
}

func TestSizeIsBoundedAndErrorsAreNotKept(t *testing.T) {
	m, failure := Map[int, int]{Max: 4}, errors.New("failure")
	for key := range 100 {
		if _, err := m.Get(key, func() (int, error) { return 0, failure }); !errors.Is(err, failure) {
			t.Fatalf("got %v", err)
		}
		if got, err := m.Get(key, func() (int, error) { return -key, nil }); got != -key || err != nil || len(m.results) > 4 {
			t.Fatalf("key %d gave %d, %v, and left %d results", key, got, err, len(m.results))
		}
	}
}
