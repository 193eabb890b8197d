// Package mem holds the project's unsafe code: views of memory as another
// type, and a pool of buffers. The build tag parqvec_poison overwrites each
// buffer that returns to the pool, so that tests notice a use after that.
package mem

import "unsafe"

// Cast views b as values of T, which must hold no pointers. The view has the
// length and capacity of b, rounded down to whole values.
//
// It is safe because it covers no byte outside b, and any bytes are a valid T.
func Cast[T any](b []byte) []T {
	size := SizeOf[T]()
	if cap(b) < size {
		return nil // even an unused pointer to a T must point at a whole one
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), cap(b)/size)[:len(b)/size]
}

// Bytes views values, which must hold no pointers, as their bytes in memory.
//
// It is safe because it covers exactly the memory of values.
func Bytes[T any](values []T) []byte {
	size := SizeOf[T]()
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), cap(values)*size)[:len(values)*size]
}

// SizeOf returns the size of a T in bytes.
func SizeOf[T any]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

// String views b as a string, for comparing and searching without a copy.
//
// It is safe as long as the caller drops the string before b changes.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// IsAligned reports whether b starts at a multiple of size, which is a power of two.
//
// It is safe because the address is only looked at.
func IsAligned(b []byte, size int) bool {
	return uintptr(unsafe.Pointer(unsafe.SliceData(b)))&uintptr(size-1) == 0
}

// contains reports whether part is not empty, and lies within whole.
//
// It is safe because the addresses are only looked at.
func contains(whole, part []byte) bool {
	offset := uintptr(unsafe.Pointer(unsafe.SliceData(part))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
	return len(part) > 0 && len(part) <= len(whole) && offset <= uintptr(len(whole)-len(part))
}
