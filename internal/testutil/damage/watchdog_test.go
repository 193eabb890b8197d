package damage

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"testing"
	"time"
)

// The caps for the two scans of one input. The time is far above what any takes, as it only tells a hang.
const (
	maxTime      = time.Minute
	maxAllocated = 256 << 20
)

// A watchdog holds each input to the caps. It ends the process if one that is still running is past them.
type watchdog struct {
	mu        sync.Mutex
	replay    string // of the input that is running, or ""
	start     time.Time
	allocated uint64 // at the start

	longest time.Duration
	slowest string // the replay of the input that took longest
	most    uint64
}

func startWatchdog(t *testing.T) *watchdog {
	w := new(watchdog)
	go func() {
		for ticks := time.Tick(time.Second / 4); ; {
			select {
			case <-t.Context().Done():
				return
			case <-ticks:
				w.inspect()
			}
		}
	}()
	return w
}

func (w *watchdog) begin(replay string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.replay, w.start, w.allocated = replay, time.Now(), bytesAllocated()
}

// end describes the cap that the input has passed, or returns "".
func (w *watchdog) end() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	fault := w.measure()
	w.replay = ""
	return fault
}

func (w *watchdog) inspect() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.replay == "" {
		return
	}
	if fault := w.measure(); fault != "" {
		debug.SetTraceback("all")
		panic(fault + "\nreplay: " + w.replay)
	}
}

func (w *watchdog) measure() string {
	took, allocated := time.Since(w.start), bytesAllocated()-w.allocated
	if took > w.longest {
		w.longest, w.slowest = took, w.replay
	}
	w.most = max(w.most, allocated)
	if took > maxTime || allocated > maxAllocated {
		return fmt.Sprintf("the scans took %v and allocated %d MiB", took, allocated>>20)
	}
	return ""
}

func (w *watchdog) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprintf("no input allocated over %d MiB, and the slowest took %v: %s", w.most>>20+1, w.longest.Round(time.Millisecond), w.slowest)
}

func bytesAllocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
