package lake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A LogReader reads the files of one version of a table, up to the limit LogBytes for all. Goroutines may share it.
type LogReader struct {
	FS     storage.FS
	Limits limit.Limits
	// Root, if it is set, refuses files that are links to somewhere outside it.
	Root Root

	used atomic.Int64
}

// Charge counts bytes of the log, as stored or as decoded.
func (r *LogReader) Charge(bytes int64) error {
	if err := r.Limits.Check(limit.LogBytes, bytes); err != nil { // so that the sum cannot overflow
		return err
	}
	return r.Limits.Check(limit.LogBytes, r.used.Add(max(bytes, 0)))
}

func (r *LogReader) open(ctx context.Context, path string) (reader.Source, error) {
	if err := r.Root.links.check(path); err != nil {
		return nil, err
	}
	return r.FS.Open(ctx, path, "")
}

// Read returns the size bytes at an offset of a file, which must have been charged.
func (r *LogReader) Read(ctx context.Context, path string, offset, size int64) ([]byte, error) {
	source, err := r.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer closeSource(source)
	data := make([]byte, size)
	if size > 0 {
		err = fetch.ReadFull(ctx, source, data, offset)
	}
	return data, InFile(path, err)
}

// ReadAll charges and reads a whole file.
func (r *LogReader) ReadAll(ctx context.Context, path string) ([]byte, error) {
	return r.ReadSized(ctx, path, 0)
}

// ReadSized is like ReadAll, for a file that the log says has size bytes. If that is not 0, a small file takes one request.
func (r *LogReader) ReadSized(ctx context.Context, path string, size int64) ([]byte, error) {
	const maxFirstRead = 16 << 20 // so that a wrong size allocates little
	if err := r.Charge(size); err != nil {
		return nil, InFile(path, err)
	}
	source, err := r.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer closeSource(source)
	tail := make([]byte, min(cmp.Or(max(size, 0), 64<<10), maxFirstRead))
	n, actual, err := source.ReadTail(ctx, tail)
	switch {
	case err != nil:
	case size == 0:
		err = r.Charge(actual)
	case actual != size:
		err = errs.Corrupt("it has %d bytes, but the log says %d", actual, size)
	}
	if err != nil || actual <= int64(n) {
		return tail[:n], InFile(path, err)
	}
	data := make([]byte, actual)
	head := data[:len(data)-n]
	copy(data[len(head):], tail)
	return data, InFile(path, fetch.ReadFull(ctx, source, head, 0))
}

// OpenParquet opens a part of the log that is in Parquet. size may be 0 if it is unknown.
func (r *LogReader) OpenParquet(ctx context.Context, path string, size int64) (*reader.File, error) {
	source, err := r.open(ctx, path)
	if err != nil {
		return nil, err
	}
	f, err := reader.OpenSource(ctx, source, reader.OpenOptions{Name: path, Size: size, Limits: reader.Limits(r.Limits)})
	if err != nil {
		closeSource(source)
	}
	return f, err
}

func closeSource(source reader.Source) {
	if closer, ok := source.(io.Closer); ok {
		closer.Close()
	}
}

// InFile adds a path to an error, unless that is nil or has one.
func InFile(path string, err error) error {
	if err == nil || errors.As(err, new(*reader.Error)) {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}
