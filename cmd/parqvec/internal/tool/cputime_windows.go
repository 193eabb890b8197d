package tool

import (
	"os"
	"syscall"
	"time"
)

// processTime returns the CPU time of all threads so far, the kernel's work for them included.
func processTime() (time.Duration, error) {
	process, err := syscall.GetCurrentProcess()
	if err != nil {
		return 0, os.NewSyscallError("GetCurrentProcess", err)
	}
	var creation, exit, kernel, user syscall.Filetime
	err = syscall.GetProcessTimes(process, &creation, &exit, &kernel, &user)
	return elapsed(kernel) + elapsed(user), os.NewSyscallError("GetProcessTimes", err)
}

// elapsed converts a Filetime to a duration. Filetime.Nanoseconds would treat it as a date.
func elapsed(t syscall.Filetime) time.Duration {
	return (time.Duration(t.HighDateTime)<<32 | time.Duration(t.LowDateTime)) * 100 * time.Nanosecond
}
