package scanexec

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// An opener opens the files of one load or scan, each in the version that was listed. Goroutines may share it.
type opener struct {
	fs         storage.FS
	decryption func(path string) reader.Decryption // may be nil
	report     func(Skipped)                       // may be nil
	options    FileOptions
	footers    *footerCache
	run        int64
}

// forNewRun returns an opener for a new scan. It shares with o only the cached footers that are valid across scans.
func (o opener) forNewRun() *opener {
	o.run = o.footers.newRun()
	return &o
}

// An openFile must be closed.
type openFile struct {
	*reader.File
	footer *footer
	// unverified is the file's source if the footer came from the cache, and the file may have changed since.
	unverified *watchedSource
}

// A watchedSource records whether a read has succeeded, which shows that the file still has its version. A count of
// requests would not: a prefetch may be cancelled, or fail unnoticed.
type watchedSource struct {
	reader.Source
	hasAnswered atomic.Bool
}

func (s *watchedSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	n, err := s.Source.ReadAt(ctx, p, offset)
	if err == nil {
		s.hasAnswered.Store(true)
	}
	return n, err
}

func (s *watchedSource) Close() error {
	closeSource(s.Source)
	return nil
}

// asSource returns s as a ParallelSource if the source that it watches is one.
func (s *watchedSource) asSource() reader.Source {
	if _, ok := s.Source.(reader.ParallelSource); ok {
		return watchedParallelSource{s}
	}
	return s
}

type watchedParallelSource struct{ *watchedSource }

func (s watchedParallelSource) ParallelReads() int {
	return s.Source.(reader.ParallelSource).ParallelReads()
}

func (o *opener) open(ctx context.Context, id fileID) (f openFile, err error) {
	// A table's log has no versions, nor does a split of version 1. The files of a table are not worth a request for one.
	_, isSlow := o.fs.(storage.ParallelFS)
	if id.version == "" && id.size > 0 && (!isSlow || !o.options.immutable) {
		if id.version, err = o.currentVersion(ctx, id); err != nil {
			return f, err
		}
	}
	source, err := o.fs.Open(ctx, id.path, id.version)
	if err != nil {
		return f, err
	}
	f.footer = o.footers.get(id, o.run)
	f.footer.mu.Lock()
	defer f.footer.mu.Unlock()
	if f.footer.file == nil {
		f.File, err = o.readFooter(ctx, source, f.footer)
	} else {
		var isUnverified bool
		if isUnverified, err = checkCached(ctx, source, f.footer); isUnverified {
			f.unverified = &watchedSource{Source: source}
			source = f.unverified.asSource()
		}
		f.File = f.footer.file.WithSource(source)
	}
	if err != nil {
		o.footers.forget(f.footer)
		closeSource(source)
	}
	return f, err
}

// openPiece opens a piece's file, and returns the piece as it lies in that file. Iceberg's writers have misstated sizes,
// so a file whose rows the table has counted is known by that count.
func (o *opener) openPiece(ctx context.Context, p *Piece) (openFile, *Piece, error) {
	f, err := o.open(ctx, p.id())
	if p.numRows == 0 {
		return f, p, err
	}
	if err != nil {
		now, statErr := o.fs.Stat(ctx, p.Path)
		if statErr != nil || now.Size == p.FileSize {
			return f, p, err
		}
		resized := *p
		if resized.FileSize = now.Size; p.End == p.FileSize {
			resized.End = max(p.End, now.Size)
		}
		p = &resized
		f, err = o.open(ctx, p.id())
	}
	if err == nil && f.NumRows() != p.numRows {
		f.Close()
		err = fmt.Errorf("%s: %w: it has %d rows, and the table says %d", p.Path, reader.ErrChanged, f.NumRows(), p.numRows)
	}
	return f, p, err
}

func (o *opener) readFooter(ctx context.Context, source reader.Source, into *footer) (*reader.File, error) {
	opts := reader.OpenOptions{
		Name: into.id.path, Size: into.id.size, BinaryAsString: o.options.BinaryAsString, UnmarkedVariants: o.options.unmarkedVariants,
		DateTimeRebase: o.options.DateTimeRebase, Int96Rebase: o.options.Int96Rebase, Limits: o.options.Limits,
	}
	if o.decryption != nil {
		opts.Decryption = o.decryption(into.id.path)
	}
	f, err := reader.OpenSource(ctx, source, opts)
	if err != nil {
		return nil, err
	}
	into.file = f.WithSource(nil)
	if local, ok := source.(fetch.LocalFile); ok {
		into.fingerprint = local.Fingerprint()
	}
	o.footers.admit(into, fetch.FirstReadSize(source, into.id.size))
	return f, nil
}

// checkCached fails if the file has changed since its footer was cached. It leaves a remote file unverified, since the
// next read checks the version without an extra request.
func checkCached(ctx context.Context, source reader.Source, f *footer) (unverified bool, err error) {
	if local, ok := source.(fetch.LocalFile); ok && f.id.version != "" {
		err = local.CheckVersion(f.fingerprint)
	} else if f.id.version != "" {
		return true, nil
	} else {
		var tail [fetch.TailSize]byte
		err = fetch.ReadFull(ctx, source, tail[:], f.id.size-fetch.TailSize)
		if err == nil && int64(binary.LittleEndian.Uint32(tail[:])) != f.file.Metadata().FooterSize {
			err = reader.ErrChanged
		}
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", f.id.path, err)
	}
	return false, nil
}

// currentVersion asks the file system for a file's version. It fails unless the file still has its size, and its version if that is known.
func (o *opener) currentVersion(ctx context.Context, id fileID) (string, error) {
	now, err := o.fs.Stat(ctx, id.path)
	if err == nil && (now.Size != id.size || id.version != "" && now.Version != id.version) {
		return "", fmt.Errorf("%s: %w", id.path, reader.ErrChanged)
	}
	return now.Version, err
}

func closeSource(source reader.Source) {
	if closer, ok := source.(io.Closer); ok {
		closer.Close()
	}
}

// ignoreIfAllowed reports err and returns nil if the options say to ignore such a corrupt or missing file. Otherwise it
// returns err.
func (o *opener) ignoreIfAllowed(ctx context.Context, err error, path string) error {
	ignore, what := o.options.IgnoreCorrupt, "ignored the rest of a corrupt file: "
	switch {
	case err == nil, ctx.Err() != nil, errors.Is(err, reader.ErrKey), errors.Is(err, reader.ErrLimit), errors.As(err, new(*eval.FuncError)):
		return err
	case errors.Is(err, fs.ErrNotExist):
		ignore, what = o.options.IgnoreMissing, "ignored a missing file: "
	case errors.Is(err, errs.ErrTransfer), errors.Is(err, reader.ErrChanged), errors.As(err, new(schemaMismatch)):
		return err
	}
	if !ignore {
		return err
	}
	if o.report != nil {
		o.report(Skipped{path, what + err.Error()})
	}
	return nil
}
