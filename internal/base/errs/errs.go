// Package errs defines the sentinel errors for bad input. Every decoder imports it, so they all report the same kinds.
package errs

import (
	"errors"
	"fmt"
)

// The kinds, for errors.Is. Package reader exports and documents them.
var (
	ErrCorrupt     = errors.New("corrupt Parquet data")
	ErrUnsupported = errors.New("unsupported Parquet feature")
	ErrLimit       = errors.New("limit exceeded")
	ErrKey         = errors.New("missing or wrong key")
)

// Failures of the storage or the network. They do not mean that the file is corrupt.
var (
	ErrChanged  = errors.New("the file changed or was replaced while it was being read")
	ErrTransfer = errors.New("a request failed")
)

// Corrupt formats an error that matches ErrCorrupt.
func Corrupt(format string, args ...any) error {
	return &kindError{ErrCorrupt, fmt.Errorf(format, args...)}
}

// Unsupported formats an error that matches ErrUnsupported.
func Unsupported(format string, args ...any) error {
	return &kindError{ErrUnsupported, fmt.Errorf(format, args...)}
}

// Limit formats an error that matches ErrLimit.
func Limit(format string, args ...any) error {
	return &kindError{ErrLimit, fmt.Errorf(format, args...)}
}

// Key formats an error that matches ErrKey.
func Key(format string, args ...any) error {
	return &kindError{ErrKey, fmt.Errorf(format, args...)}
}

// kindError matches its sentinel in errors.Is, but prints only the cause, which is more specific.
type kindError struct{ kind, cause error }

func (e *kindError) Error() string   { return e.cause.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.cause} }
