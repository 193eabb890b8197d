package fetch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A StatReaderAt is an open file that can report its current size and modification time.
type StatReaderAt interface {
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// A stamp is the file metadata that a write changes. Times are in nanoseconds.
type stamp struct {
	size, modified int64
	// statusChanged is the inode's ctime, or 0 if unknown. Unlike modified it cannot be set back,
	// but a chmod changes it too.
	statusChanged int64
}

func stampOf(file StatReaderAt) (stamp, error) {
	info, err := file.Stat()
	if err != nil {
		return stamp{}, err
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

// A watchedFile gives the bytes of one version of a file, or fails with errs.ErrChanged.
//
// It checks the stamp after each read. A write changes the stamp before it changes any byte, so if the
// stamp is unchanged after a read, the bytes read are of the original version.
type watchedFile struct {
	file  StatReaderAt
	stamp func() (stamp, error)

	size, modified int64
	statusChanged  atomic.Int64
	tail           atomic.Pointer[checksum] // of the first read that reached the end, which is that of the footer
	changed        atomic.Bool
}

type checksum struct {
	length int
	crc    uint32
}

// Watch returns a source of the file's current contents, whose reads fail with errs.ErrChanged once the
// file is written to. If version is not "" and the file has a different one, every read fails.
func Watch(file StatReaderAt, version string) (ReaderAt, error) {
	info, err := file.Stat()
	if err != nil {
		return ReaderAt{}, err
	}
	return watch(file, info, version)
}

func watch(file StatReaderAt, info fs.FileInfo, version string) (ReaderAt, error) {
	w := &watchedFile{file: file, stamp: stamper(file), size: info.Size(), modified: info.ModTime().UnixNano()}
	now, err := w.stamp()
	if err != nil {
		return ReaderAt{}, err
	}
	w.statusChanged.Store(now.statusChanged)
	w.changed.Store(version != "" && !isVersion(info, now, version))
	// A small file is read whole when it is opened, so it needs the wait only if its
	// version will be compared later.
	if _, isOnDisk := file.(osFile); isOnDisk && (w.size > firstRead || version != "") {
		awaitTick(info.ModTime())
		awaitTick(time.Unix(0, now.statusChanged))
	}
	return ReaderAt{R: w, Size: w.size}, nil
}

// An osFile is an *os.File, or embeds one.
type osFile interface {
	StatReaderAt
	syscall.Conn
	Fd() uintptr
}

var _ osFile = (*os.File)(nil)

// WatchIfFile makes a source of the first size bytes of r. It is watched if it is all of a regular file.
func WatchIfFile(r io.ReaderAt, size int64) ReaderAt {
	if file, ok := r.(osFile); ok {
		if watched, err := Watch(file, ""); err == nil && watched.Size == size {
			return watched
		}
	}
	return ReaderAt{R: r, Size: size}
}

// awaitTick waits until a write would move one of a file's times. Only a file that was written a moment ago waits.
func awaitTick(written time.Time) {
	if age := time.Since(written); age >= 0 && age < clockTick {
		time.Sleep(clockTick - age)
	}
}

// ReadAt implements io.ReaderAt.
func (w *watchedFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.file.ReadAt(p, offset)
	if errors.Is(err, fs.ErrClosed) {
		return n, err
	}
	if err := w.check(); err != nil {
		return 0, err
	}
	if offset+int64(n) == w.size && w.tail.Load() == nil {
		tail := p[max(0, n-firstRead):n]
		w.tail.CompareAndSwap(nil, &checksum{len(tail), crc32.ChecksumIEEE(tail)})
	}
	return n, err
}

var errChanged = fmt.Errorf("%w: open or load it again", errs.ErrChanged)

func (w *watchedFile) check() error {
	now, err := w.stamp()
	switch {
	case errors.Is(err, syscall.ESTALE): // NFS does not keep a file that another machine has replaced
		w.changed.Store(true)
	case err != nil:
		return err
	case now.size != w.size || now.modified != w.modified:
		w.changed.Store(true)
	case now.statusChanged != w.statusChanged.Load():
		// Either only its status changed, as by chmod, or a writer has restored the modification time.
		if w.hasSameTail() {
			w.statusChanged.Store(now.statusChanged)
		} else {
			w.changed.Store(true)
		}
	}
	if w.changed.Load() {
		return errChanged
	}
	return nil
}

func (w *watchedFile) hasSameTail() bool {
	was := w.tail.Load()
	if was == nil {
		return true
	}
	tail := make([]byte, was.length)
	n, _ := w.file.ReadAt(tail, w.size-int64(was.length)) // a failure leaves it short
	return n == was.length && crc32.ChecksumIEEE(tail) == was.crc
}
