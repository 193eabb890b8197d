//go:build !linux && !darwin

package fetch

import (
	"io/fs"
	"time"
)

// clockTick is the most by which a file's modification time lags behind the write: a tick of Windows' timer.
const clockTick = 16 * time.Millisecond

func stamper(file StatReaderAt) func() (stamp, error) {
	return func() (stamp, error) { return stampOf(file) }
}

func inodeOf(fs.FileInfo) (device, inode uint64, ok bool) { return 0, 0, false }
