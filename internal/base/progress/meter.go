// Package progress counts completed work, for the progress bar. A meter is passed in a
// context, so that the layers between a scan and the bar need not know of it.
package progress

import (
	"context"
	"sync"
)

// A Meter counts work in a unit of its user's choice. Goroutines may share it. A nil Meter counts nothing.
type Meter struct {
	mu          sync.Mutex
	done, total int64
	parts       map[*Meter]int64 // those in progress, with their weights
}

type key struct{}

// With returns a context whose work m measures.
func With(ctx context.Context, m *Meter) context.Context { return context.WithValue(ctx, key{}, m) }

// From returns the context's meter, or nil if it has none.
func From(ctx context.Context) *Meter {
	m, _ := ctx.Value(key{}).(*Meter)
	return m
}

// Part gives some of the context's work a meter of its own. Once finished, it counts as weight units of the whole.
func Part(ctx context.Context, weight int64) (_ context.Context, finish func()) {
	whole := From(ctx)
	if whole == nil {
		return ctx, func() {}
	}
	part := new(Meter)
	whole.locked(func() {
		if whole.parts == nil {
			whole.parts = map[*Meter]int64{}
		}
		whole.parts[part] = weight
	})
	return With(ctx, part), func() {
		whole.locked(func() {
			delete(whole.parts, part)
			whole.done += weight
		})
	}
}

func (m *Meter) locked(act func()) {
	if m != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		act()
	}
}

// Expect sets the total amount of work. The first call wins, as the outermost caller knows the most.
func (m *Meter) Expect(total int64) {
	m.locked(func() {
		if m.total == 0 {
			m.total = total
		}
	})
}

// Advance counts work as done.
func (m *Meter) Advance(n int64) { m.locked(func() { m.done += n }) }

// Reset clears the work done and the total.
func (m *Meter) Reset() { m.locked(func() { m.done, m.total = 0, 0 }) }

// Read returns the work done, and that expected, which is 0 if unknown.
func (m *Meter) Read() (done, total float64) {
	m.locked(func() {
		done, total = float64(m.done), float64(m.total)
		for part, weight := range m.parts {
			if partDone, partTotal := part.Read(); partTotal > 0 {
				done += float64(weight) * min(1, partDone/partTotal)
			}
		}
	})
	return done, total
}
