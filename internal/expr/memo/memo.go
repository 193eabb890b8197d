// Package memo keeps what is derived from a long IN list with that list, so
// that the work is done once, and not again for each file and thread.
package memo

import "sync"

// LongList is the number of values from which an IN list has a table.
const LongList = 64

// A Table holds what has been derived from one list. Goroutines may share it.
type Table struct{ entries sync.Map }

// Of returns the table of a *filter.Predicate, which is nil unless that is a long list. Package filter sets it.
var Of func(predicate any) *Table

// Get returns the result of derive, which runs once for each key, or every time if t is nil.
// Each use has a key type of its own. The result is shared, and must not be changed.
func Get[K comparable, T any](t *Table, key K, derive func() T) T {
	if t == nil {
		return derive()
	}
	once, _ := t.entries.LoadOrStore(key, sync.OnceValue(derive))
	return once.(func() T)()
}
