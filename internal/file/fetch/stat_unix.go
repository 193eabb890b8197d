//go:build linux || darwin

package fetch

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

// clockTick is the most by which a file's modification time lags behind the write: a jiffy at 100 Hz.
const clockTick = 10 * time.Millisecond

// openWithoutBlocking returns at once even for a named pipe. The flag means nothing to a regular file,
// and saves the four system calls with which package os would set and clear it.
func openWithoutBlocking(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
}

// stamper returns a function that reads a file's stamp. It calls fstat directly where it can, as Stat
// allocates and a warm scan must not.
func stamper(file StatReaderAt) func() (stamp, error) {
	onDisk, ok := file.(osFile)
	if !ok {
		return func() (stamp, error) { return stampOf(file) }
	}
	fd := int(onDisk.Fd())
	return func() (stamp, error) {
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) != nil {
			return stampOf(file) // Stat retries after a signal, and formats any other error
		}
		modified, statusChanged := timesOf(&stat)
		return stamp{stat.Size, modified.Nano(), statusChanged.Nano()}, nil
	}
}

func inodeOf(info fs.FileInfo) (device, inode uint64, ok bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, 0, false
	}
	return uint64(stat.Dev), stat.Ino, true //nolint:unconvert // its type differs between systems
}

// statusChangedOf returns the ctime from a result of os.Stat.
func statusChangedOf(info fs.FileInfo) int64 {
	_, statusChanged := timesOf(info.Sys().(*syscall.Stat_t))
	return statusChanged.Nano()
}
