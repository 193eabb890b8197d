//go:build !unix

package bench

import "testing"

// timeCPU runs the benchmark's loop. Only Unix reports its CPU time.
func timeCPU(b *testing.B, run func()) {
	for b.Loop() {
		run()
	}
}
