package codec

import "sync"

// A freeList keeps idle decoders, as many as were ever busy at once. Unlike a
// sync.Pool it drops none, whether at a garbage collection or, under the race
// detector, at random.
type freeList[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// take returns the most recently used item, or nil if none is idle.
func (l *freeList[T]) take() *T {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.idle) == 0 {
		return nil
	}
	item := l.idle[len(l.idle)-1]
	l.idle = l.idle[:len(l.idle)-1]
	return item
}

func (l *freeList[T]) put(item *T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle = append(l.idle, item)
}
