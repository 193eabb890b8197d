package mem

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

// Slack is the padding, in bytes of spare capacity, after every buffer from this package. It lets
// SIMD kernels run past the end of the data, so that they need no scalar tail loop.
const Slack = 256

// Page faults on fresh memory cost as much as Snappy decompression, so scans share a buffer pool. Its
// size classes step by a quarter of a power of two, which wastes a fifth at most.
const (
	minPooledLog = 9
	maxPooledLog = 28
	stepsLog     = 2
	steps        = 1 << stepsLog
)

// pools has one pool for each size class. They hold pointers to first bytes, since putting a slice would allocate.
var pools [(maxPooledLog - minPooledLog) * steps]sync.Pool

func classSize(class int) int {
	return (steps + class%steps) << (class/steps + minPooledLog - stepsLog)
}

// classWithin returns the largest class of at most size bytes, which may be outside pools.
func classWithin(size int) int {
	log := bits.Len(uint(size)) - 1
	if log < minPooledLog {
		return -1
	}
	return (log-minPooledLog)*steps + size>>(log-stepsLog) - steps
}

// Get returns n values with arbitrary contents, followed by Slack. T must hold no pointers.
func Get[T any](n int) []T {
	b := take(n*SizeOf[T]() + Slack)
	noteTaken(b)
	return Cast[T](b)[:n]
}

func take(size int) []byte {
	class := classWithin(size-1) + 1
	if class >= len(pools) {
		return fresh(size)
	}
	if first, ok := pools[class].Get().(*byte); ok {
		// This is safe because Put picks a size class that is no larger than the buffer.
		return unsafe.Slice(first, classSize(class))
	}
	return fresh(classSize(class))
}

func fresh(size int) []byte {
	b := make([]byte, size)
	adviseFresh(b)
	return b
}

// Put gives *s to the pool and sets it to nil. Nothing else may refer to its memory.
func Put[T any](s *[]T) {
	if *s == nil {
		return
	}
	b := Bytes(*s)
	*s = nil
	poison(b[:cap(b)])
	if class := classWithin(cap(b)); class >= 0 && class < len(pools) {
		pools[class].Put(unsafe.SliceData(b))
	}
}

// Reuse makes *s n values long, with arbitrary contents, followed by Slack.
func Reuse[T any](s *[]T, n int) {
	if !fits(*s, n) {
		Put(s)
		*s = Get[T](n)
	}
	*s = (*s)[:n]
}

// Extend lengthens *s by n values with arbitrary contents, followed by Slack, and returns those values.
func Extend[T any](s *[]T, n int) []T {
	old := len(*s)
	if !fits(*s, old+n) {
		grown := Get[T](max(old+n, old+old/2))
		copy(grown, *s)
		Put(s)
		*s = grown
	}
	*s = (*s)[:old+n]
	return (*s)[old:]
}

// Resized returns s with the length n and arbitrary contents. It leaves the pools alone, and adds no Slack.
func Resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// RepeatPrefix fills s with copies of its first n values, for n > 0. The last copy may be cut short.
func RepeatPrefix[T any](s []T, n int) {
	for ; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

func fits[T any](s []T, n int) bool {
	return (cap(s)-n)*SizeOf[T]() >= Slack
}
