// Package decode reads the encodings of Parquet: bytes in, typed slices out.
// It knows nothing of files or pages, and can be used by itself.
//
// A decoder's zero value is ready for Reset, and goroutines must not share one.
// It borrows the bytes given to Reset until the next Reset. A read fills its
// whole destination or fails with an error that matches [ErrCorrupt],
// [ErrUnsupported] or [ErrLimit]; after that the destination holds nothing of
// use, and the decoder needs a Reset.
//
// Any bytes are safe to pass. Nothing is written past the length of a
// destination. The spare capacity of a source may be read, though it never
// changes a result: with 64 bytes of it, the vector kernels run to the very end
// of the data.
//
// A bitmap is a []uint64 in which bit i is bit i%64 of word i/64.
package decode

import "github.com/parqvec/parqvec/internal/base/errs"

// ErrCorrupt is matched, through errors.Is, by the errors that bad bytes cause.
var ErrCorrupt = errs.ErrCorrupt

// ErrUnsupported is matched by the error for a form of an encoding that is newer than this package.
var ErrUnsupported = errs.ErrUnsupported
