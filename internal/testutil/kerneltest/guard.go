package kerneltest

import (
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
)

// A Guard is memory between two inaccessible pages, so that a kernel which
// strays by one byte crashes the test. Slices cut from one Guard overlap.
type Guard struct{ bytes []byte }

// NewGuard returns a Guard of at least size bytes that lasts as long as the test.
func NewGuard(tb testing.TB, size int) Guard {
	tb.Helper()
	return Guard{mapGuarded(tb, size)}
}

// AtEnd returns a copy of values that ends at the upper guard page.
func AtEnd[T any](g Guard, values []T) []T {
	return place(g.bytes[len(g.bytes)-len(mem.Bytes(values)):], values)
}

// AtStart returns a copy of values that starts at the lower guard page.
func AtStart[T any](g Guard, values []T) []T {
	return place(g.bytes, values)
}

func place[T any](at []byte, values []T) []T {
	n := copy(at, mem.Bytes(values))
	return mem.Cast[T](at[:n:n])
}
