//go:build !amd64 || purego

package cpu

// HasAVX2 reports whether this build and this processor can run the AVX2 kernels.
func HasAVX2() bool { return false }
