//go:build !purego

package cpu

import "github.com/klauspost/cpuid/v2"

// FoldsCRC reports whether the CRC kernel runs here, and beats the standard library, which uses AVX-512 if it can.
var FoldsCRC = cpuid.CPU.Has(cpuid.VPCLMULQDQ) && !cpuid.CPU.Has(cpuid.AVX512F)

// HasAVX2 reports whether this build and this processor can run the AVX2 kernels.
func HasAVX2() bool {
	return cpuid.CPU.Supports(cpuid.AVX2, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.MOVBE, cpuid.POPCNT)
}
