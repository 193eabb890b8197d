//go:build unix

package tool

import (
	"os"
	"syscall"
	"time"
)

// processTime returns the CPU time of all threads so far, the kernel's work for them included.
func processTime() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), os.NewSyscallError("getrusage", err)
}
