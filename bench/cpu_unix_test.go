//go:build unix

package bench

import (
	"syscall"
	"testing"
)

// timeCPU runs the benchmark's loop, and also reports its CPU time on all threads, the garbage collector's included.
func timeCPU(b *testing.B, run func()) {
	used := func() int64 {
		var usage syscall.Rusage
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return usage.Utime.Nano() + usage.Stime.Nano()
	}
	start := used()
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(used()-start)/1e6/float64(b.N), "cpu-ms/op")
}
