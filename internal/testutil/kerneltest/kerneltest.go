// Package kerneltest helps to test and benchmark kernels against their portable fallbacks.
package kerneltest

import "github.com/parqvec/parqvec/internal/base/cpu"

// A runner is a *testing.T or a *testing.B.
type runner[T any] interface {
	Run(name string, body func(T)) bool
}

// Each runs body once with every kernel set that this machine has, as
// subtests or sub-benchmarks named impl=go and impl=avx2. It switches a
// global, so its callers must not be parallel tests.
func Each[T runner[T]](t T, body func(T)) {
	Portable(func() { t.Run("impl=go", body) })
	if cpu.HasAVX2() {
		with(true, func() { t.Run("impl=avx2", body) })
	}
}

// Portable runs body with the portable fallbacks in place of the kernels.
func Portable(body func()) { with(false, body) }

func with(avx2 bool, body func()) {
	defer func(was bool) { cpu.AVX2 = was }(cpu.AVX2)
	cpu.AVX2 = avx2
	body()
}
