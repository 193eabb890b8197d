package reader

import (
	"context"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
	"github.com/parqvec/parqvec/internal/file/rebase"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// OpenOptions are the settings for opening a file. The zero value is the default.
type OpenOptions struct {
	// Name identifies the file in errors.
	Name string

	// Size is the file's size if that is known, as from a listing. The source's
	// ReadTail is then never called.
	Size int64

	// BinaryAsString reads byte arrays without a logical type as strings, which
	// is what Impala and old versions of Hive meant by them.
	BinaryAsString bool

	// UnmarkedVariants reads a group that has the fields of a variant as one, even without
	// the annotation. Spark 4.0 writes them so.
	UnmarkedVariants bool

	// DateTimeRebase, for dates and timestamps in UTC, and Int96Rebase give the
	// calendar of a file whose footer does not name it.
	DateTimeRebase, Int96Rebase Rebase

	// Limits apply to opening the file, and to each of its scans.
	Limits Limits

	// Decryption has the keys for an encrypted file.
	Decryption Decryption
}

// A Rebase says how to read dates before 1582-10-15 and timestamps before 1900,
// which Spark 2 and Hive counted in an older calendar than Parquet's.
type Rebase uint8

// The modes have the names that Spark gives them.
const (
	// RebaseCorrected leaves values as they are stored.
	RebaseCorrected = Rebase(rebase.Corrected)
	// RebaseLegacy gives each value the date and time that it has in the old calendar.
	RebaseLegacy = Rebase(rebase.Legacy)
	// RebaseException fails a scan that decodes such a value, with [ErrUnsupported].
	RebaseException = Rebase(rebase.Exception)
)

// A File is an open Parquet file. Goroutines may share it, each with its own scan.
type File struct {
	name      string
	source    Source
	limits    limit.Limits
	size      int64
	dataEnd   int64  // the offset of the footer
	dataTail  []byte // the bytes before dataEnd that were read along with the footer
	footer    *format.Footer
	crypt     *crypt.File // nil unless the file is encrypted
	writer    quirks.Quirks
	schema    *schema.Schema
	numStored int     // the number of schema columns that the file stores
	firstRows []int64 // the first row of each row group, followed by the total number of rows
}

// Open opens the local file at path. Once that is written to, reading it fails with
// [ErrChanged]. If it is deleted or renamed over, the old contents are still read.
func Open(path string) (*File, error) {
	return OpenFile(path, OpenOptions{})
}

// OpenFile is like Open, with options.
func OpenFile(path string, opts OpenOptions) (*File, error) {
	source, err := fetch.OpenLocal(path)
	if err != nil {
		return nil, err
	}
	if opts.Name == "" {
		opts.Name = path
	}
	opts.Size = source.Size
	f, err := OpenSource(context.Background(), source, opts)
	if err != nil {
		source.Close()
	}
	return f, err
}

// New opens the file that is the first size bytes of r. [File.Close] does not close r.
// If r is an *os.File of that size, a write to it is noticed as by [Open].
func New(r io.ReaderAt, size int64) (*File, error) {
	if size < 0 {
		return nil, fmt.Errorf("the size of a file cannot be %d", size)
	}
	return OpenSource(context.Background(), fetch.WatchIfFile(r, size), OpenOptions{Size: size})
}

// OpenSource reads the footer from source. If it fails, the source stays open.
func OpenSource(ctx context.Context, source Source, opts OpenOptions) (*File, error) {
	f := &File{name: opts.Name, source: source, limits: limit.Limits(opts.Limits)}
	if err := f.readFooter(ctx, opts); err != nil {
		return nil, f.errorIn(err)
	}
	return f, nil
}

func (f *File) readFooter(ctx context.Context, opts OpenOptions) error {
	if mode := max(opts.DateTimeRebase, opts.Int96Rebase); mode > RebaseException {
		return fmt.Errorf("the rebase mode %d does not exist", mode)
	}
	if err := f.limits.Validate(); err != nil {
		return err
	}
	tail, err := fetch.ReadFooter(ctx, f.source, opts.Size, f.limits)
	if err != nil {
		return err
	}
	f.size, f.dataEnd, f.dataTail = tail.FileSize, tail.FileSize-fetch.TailSize-int64(len(tail.Footer)), tail.Before
	if f.footer, f.crypt, err = crypt.ParseFooter(ctx, tail.Footer, tail.Encrypted, crypt.Options(opts.Decryption), f.limits); err != nil {
		return err
	}
	f.writer = quirks.Of(f.footer.CreatedBy)
	reading := schema.Options{
		BinaryAsString:   opts.BinaryAsString,
		UnmarkedVariants: opts.UnmarkedVariants,
		KeyValues:        f.footer.KeyValues,
		Limits:           f.limits,
		Calendar:         rebase.Choose(f.footer.KeyValues, rebase.Mode(opts.DateTimeRebase), rebase.Mode(opts.Int96Rebase)),
	}
	if f.schema, err = schema.Build(f.footer.Schema, reading); err != nil {
		return err
	}
	if f.writer.ShufflesChunks {
		f.orderChunks()
	}
	if err := f.countRows(); err != nil {
		return err
	}
	f.addRangeIndexes()
	return nil
}

// WithSource returns a file that reads the same bytes as f from another source.
// It shares f's footer, so it reads nothing. f may be closed, before or after.
func (f *File) WithSource(source Source) *File {
	other := *f
	other.source = source
	return &other
}

// Close closes the file's source. End its scans first.
func (f *File) Close() error {
	if closer, ok := f.source.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// Schema returns the file's columns. All its scans share the result, which must not be changed. It
// includes any named RangeIndex of pandas: see [File.NumStoredColumns].
func (f *File) Schema() *vector.Schema { return f.schema.Logical }

// NumRows returns the number of rows in the file.
func (f *File) NumRows() int64 { return f.firstRows[f.NumRowGroups()] }

// NumRowGroups returns the number of row groups in the file.
func (f *File) NumRowGroups() int { return len(f.footer.RowGroups) }

func (f *File) checkRowGroup(i int) error {
	if i < 0 || i >= f.NumRowGroups() {
		return fmt.Errorf("row group %d does not exist: the file has %d", i, f.NumRowGroups())
	}
	return nil
}
