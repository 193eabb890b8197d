// Package cache keeps a bounded number of results that are costly to compute.
package cache

import "sync"

// A Map holds results by key. Goroutines may share it.
type Map[K comparable, V any] struct {
	// Max is the most results that are kept. A further one evicts a random one.
	Max int

	mu      sync.Mutex
	results map[K]func() (V, error)
}

// Get returns the result for key, and calls compute if there is none. Concurrent callers wait for
// the same call. An error is not kept for later callers. compute may get other keys of the map.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	value, err := m.entry(key, compute)()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.results, key)
	}
	return value, err
}

func (m *Map[K, V]) entry(key K, compute func() (V, error)) func() (V, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if result, ok := m.results[key]; ok {
		return result
	}
	if m.results == nil {
		m.results = map[K]func() (V, error){}
	}
	for other := range m.results {
		if len(m.results) < m.Max {
			break
		}
		delete(m.results, other)
	}
	m.results[key] = sync.OnceValues(compute)
	return m.results[key]
}
