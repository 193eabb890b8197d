package lake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A LogReader reads the files of one version of a table, up to the limit LogBytes for all. Goroutines may share it.
type LogReader struct {
	FS     storage.FS
	Limits limit.Limits

	used atomic.Int64
}

// Charge counts bytes of the log, as stored or as decoded.
func (r *LogReader) Charge(bytes int64) error {
	if err := r.Limits.Check(limit.LogBytes, bytes); err != nil { // so that the sum cannot overflow
		return err
	}
	return r.Limits.Check(limit.LogBytes, r.used.Add(max(bytes, 0)))
}

// Read returns the size bytes at an offset of a file, which must have been charged.
func (r *LogReader) Read(ctx context.Context, path string, offset, size int64) ([]byte, error) {
	source, err := r.FS.Open(ctx, path, "")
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

// OpenParquet opens a part of the log that is in Parquet. size may be 0 if it is unknown.
func (r *LogReader) OpenParquet(ctx context.Context, path string, size int64) (*reader.File, error) {
	source, err := r.FS.Open(ctx, path, "")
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
