package remote_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/internal/file/remote"
)

func refusal(status int, header http.Header) error {
	return remote.NewRefusal(&http.Response{StatusCode: status, Header: header})
}

func TestThrottlingIsRiddenOutWithFewerRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		policy, start := remote.Policy{Throttle: new(remote.Throttle)}, time.Now()
		var mu sync.Mutex
		var inFlight int
		peaks := map[time.Duration]int{} // by periods of 10 s
		request := func(context.Context, func()) error {
			mu.Lock()
			inFlight++
			period := time.Since(start).Truncate(10 * time.Second)
			peaks[period] = max(peaks[period], inFlight)
			mu.Unlock()
			time.Sleep(100 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			inFlight--
			if time.Since(start) < 45*time.Second {
				return refusal(http.StatusServiceUnavailable, nil)
			}
			return nil
		}
		var readers sync.WaitGroup
		for range remote.ParallelReads {
			readers.Go(func() {
				for time.Since(start) < 62*time.Second {
					if err := policy.Do(t.Context(), request); err != nil {
						t.Error(err)
					}
				}
			})
		}
		readers.Wait()
		if peaks[0] != remote.ParallelReads || peaks[30*time.Second] != 1 || peaks[time.Minute] != remote.ParallelReads {
			t.Errorf("the most requests in flight were %v, want all, then one, then all again", peaks)
		}
	})
}

func TestEndlessThrottlingFailsAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := remote.Policy{}.Do(t.Context(), func(context.Context, func()) error { return refusal(http.StatusTooManyRequests, nil) })
		if took := time.Since(start); err == nil || !strings.Contains(err.Error(), "429") || took < time.Minute || took > 65*time.Second {
			t.Errorf("got %v after %v", err, took)
		}
	})
}

func TestFilesOfAHostShareAThrottle(t *testing.T) {
	first, same, other := remote.HostThrottle("a"), remote.HostThrottle("a"), remote.HostThrottle("b")
	if first != same || first == other {
		t.Errorf("got %p, %p and %p", first, same, other)
	}
}

func pauseFor(t *testing.T, header http.Header) (pause time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_ = remote.Policy{Attempts: 2}.Do(t.Context(), func(context.Context, func()) error { return refusal(http.StatusTooManyRequests, header) })
		pause = time.Since(start)
	})
	return pause
}

func TestTheServerSetsThePause(t *testing.T) {
	for seconds, header := range map[time.Duration]http.Header{
		40:  {"Retry-After": {"40"}, "Ratelimit": {`"api";r=0;t=9`}},
		25:  {"Retry-After": {"Mon, 01 Jan 1990 00:00:25 GMT"}, "Date": {"Mon, 01 Jan 1990 00:00:00 GMT"}},
		280: {"Ratelimit": {`"api";r=0;t=280`}},
		7:   {"Ratelimit": {`"day";r=5;t=200, "burst";t=7;r=0`, `"second";r=0;t=1`}},
		12:  {"Ratelimit": {"limit=10, remaining=0, reset=12"}},
		13:  {"Ratelimit-Reset": {"13"}},
	} {
		if got := pauseFor(t, header); got != seconds*time.Second {
			t.Errorf("%v: paused for %v", header, got)
		}
	}
}

func FuzzAdvisedPause(f *testing.F) {
	f.Add("", `"api";r=0;t=99999999999`)
	f.Add("Fri, 31 Dec 9999 00:00:00 GMT", "remaining=0, reset=-1")
	f.Fuzz(func(t *testing.T, retryAfter, rateLimit string) {
		if pause := pauseFor(t, http.Header{"Retry-After": {retryAfter}, "Ratelimit": {rateLimit}}); pause <= 0 || pause > 5*time.Minute {
			t.Errorf("paused for %v", pause)
		}
	})
}
