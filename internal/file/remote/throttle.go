package remote

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"
)

// A Throttle limits the requests in flight to a server that has asked for fewer. Each such answer halves
// the limit, and each round of successes raises it by one. The zero value has no limit yet.
type Throttle struct {
	mu        sync.Mutex
	reduction int // how far the limit is below ParallelReads; 0 means no limit
	halvings  int
	successes int // since the limit last changed
	inFlight  int
	waiting   []chan struct{}
}

var hostThrottles sync.Map // host to weak.Pointer[Throttle]

// HostThrottle returns the Throttle that all open files of a host share.
func HostThrottle(host string) *Throttle {
	for {
		fresh := new(Throttle)
		stored, found := hostThrottles.LoadOrStore(host, weak.Make(fresh))
		if !found {
			runtime.AddCleanup(fresh, func(stored any) { hostThrottles.CompareAndDelete(host, stored) }, stored)
			return fresh
		}
		if t := stored.(weak.Pointer[Throttle]).Value(); t != nil {
			return t
		}
		hostThrottles.CompareAndDelete(host, stored)
	}
}

// run calls request once there is room for it. It waits for at most maxWait, so that
// a queue of requests that all stall does not take the sum of their timeouts to fail.
func (t *Throttle) run(ctx context.Context, maxWait time.Duration, request func() error) error {
	if t == nil {
		return request()
	}
	halvings := t.enter(ctx, maxWait)
	err := request()
	t.leave(halvings, err)
	return err
}

func (t *Throttle) limit() int { return ParallelReads - t.reduction }

func (t *Throttle) hasRoom() bool { return t.reduction == 0 || t.inFlight < t.limit() }

func (t *Throttle) enter(ctx context.Context, maxWait time.Duration) (halvings int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.hasRoom() {
		t.inFlight++
		return t.halvings
	}
	admitted := make(chan struct{})
	t.waiting = append(t.waiting, admitted)
	t.mu.Unlock()
	select {
	case <-admitted:
	case <-time.After(maxWait):
	case <-ctx.Done():
	}
	t.mu.Lock()
	if i := slices.Index(t.waiting, admitted); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
		t.inFlight++
	}
	return t.halvings
}

func (t *Throttle) leave(halvings int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.inFlight--
	switch {
	case IsThrottled(err) && halvings == t.halvings: // requests that were in flight together count once
		t.reduction += t.limit() / 2
		t.halvings++
		t.successes = 0
	case err == nil && t.reduction > 0:
		t.successes++
		if t.successes >= t.limit() {
			t.reduction--
			t.successes = 0
		}
	}
	for len(t.waiting) > 0 && t.hasRoom() {
		close(t.waiting[0])
		t.waiting = t.waiting[1:]
		t.inFlight++
	}
}
