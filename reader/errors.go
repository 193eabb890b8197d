package reader

import (
	"fmt"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// The kinds of bad input, for errors.Is.
var (
	// ErrCorrupt means that the bytes are not Parquet, or are damaged.
	ErrCorrupt = errs.ErrCorrupt
	// ErrUnsupported means that the file needs a feature which this reader lacks.
	ErrUnsupported = errs.ErrUnsupported
	// ErrLimit means that the file is past one of the reader's stated limits: see [Limits].
	ErrLimit = errs.ErrLimit
	// ErrKey means that an encrypted file cannot be read with the [Decryption] given: a key or the
	// AAD prefix is missing or wrong. Damage to the first thing that a key decrypts looks the same.
	ErrKey = errs.ErrKey
)

// ErrChanged means that a source has noticed that its file was written to or replaced. Open or load it again.
var ErrChanged = errs.ErrChanged

// An Error is a failure to open or scan a file, with as much of its location as is known.
type Error struct {
	File     string // "" if the source has no name
	RowGroup int    // -1 if none
	Column   string // the stored path of a leaf; "" if none
	Offset   int64  // of the page in the file; 0 if none
	Err      error
}

func (e *Error) Error() string {
	var place []string
	if e.RowGroup >= 0 {
		place = append(place, fmt.Sprintf("row group %d", e.RowGroup))
	}
	if e.Column != "" {
		place = append(place, fmt.Sprintf("column %q", e.Column))
	}
	if e.Offset > 0 {
		place = append(place, fmt.Sprintf("page at byte %d", e.Offset))
	}
	text := e.Err.Error()
	for _, prefix := range []string{strings.Join(place, ", "), e.File} {
		if prefix != "" {
			text = prefix + ": " + text
		}
	}
	return text
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func (f *File) errorIn(err error) *Error { return &Error{File: f.name, RowGroup: -1, Err: err} }

func (f *File) errorInChunk(rowGroup, column int, err error) *Error {
	return &Error{File: f.name, RowGroup: rowGroup, Column: strings.Join(f.schema.LeafPath(column), "."), Err: err}
}
