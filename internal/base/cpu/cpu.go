// Package cpu detects the processor's features at start-up, and chooses between the AVX2 and the pure Go kernels.
package cpu

import (
	"fmt"
	"os"
)

// capVariable names the environment variable that caps the choice.
const capVariable = "PARQVEC_KERNELS"

// AVX2 reports whether the AVX2 kernels run. They may also use BMI1, BMI2,
// LZCNT, MOVBE and POPCNT. Only tests and benchmarks assign to it.
var AVX2 = HasAVX2() && os.Getenv(capVariable) != "go"

// Kernels names the set in use, as PARQVEC_KERNELS spells it.
func Kernels() string {
	if AVX2 {
		return "avx2"
	}
	return "go"
}

// CheckCap returns an error if PARQVEC_KERNELS names no kernel set. The choice of kernels ignores such a value.
func CheckCap() error {
	switch value := os.Getenv(capVariable); value {
	case "", "go", "avx2", "avx512":
		return nil
	default:
		return fmt.Errorf("%s is %q, not go, avx2 or avx512", capVariable, value)
	}
}
