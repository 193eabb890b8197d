//go:build !linux && !darwin

package fetch

import (
	"io/fs"
	"os"
	"time"
)

// clockTick is the most by which a file's modification time lags behind the write: a tick of Windows' timer.
const clockTick = 16 * time.Millisecond

// openWithoutBlocking looks first, since opening a named pipe would block.
func openWithoutBlocking(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil {
		if err := checkRegular(path, info); err != nil {
			return nil, err
		}
	}
	return os.Open(path)
}

func stamper(file StatReaderAt) func() (stamp, error) {
	return func() (stamp, error) { return stampOf(file) }
}

func inodeOf(fs.FileInfo) (device, inode uint64, ok bool) { return 0, 0, false }

func statusChangedOf(fs.FileInfo) int64 { return 0 }
