package spark

import (
	"os"
	"syscall"
)

// widenPipe lets the worker decode a batch while Spark is busy with the one before. A refusal costs only speed.
func widenPipe(f *os.File) {
	const setPipeSize = 1031 // F_SETPIPE_SZ
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, f.Fd(), setPipeSize, 1<<20)
}
