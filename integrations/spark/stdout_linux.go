package spark

import (
	"os"
	"syscall"
)

// claimStdout returns the pipe to the connector. It points descriptor 1 at standard
// error, so that not even a logger made earlier or a child process can write into the answer.
func claimStdout() (*os.File, error) {
	const setPipeSize = 1031 // F_SETPIPE_SZ
	pipe, err := syscall.Dup(syscall.Stdout)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(pipe)
	// A larger pipe buffer lets the worker decode a batch while Spark processes the previous one. If the call fails, only
	// speed suffers.
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(pipe), setPipeSize, 1<<20)
	return os.NewFile(uintptr(pipe), "the pipe to Spark"), syscall.Dup3(syscall.Stderr, syscall.Stdout, 0)
}
