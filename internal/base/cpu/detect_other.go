//go:build !amd64 || purego

package cpu

// FoldsCRC reports whether the CRC kernel runs here.
const FoldsCRC = false

// HasAVX2 reports whether this build and this processor can run the AVX2 kernels.
func HasAVX2() bool { return false }
