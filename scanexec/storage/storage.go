// Package storage is how a scan of many files finds and opens them: an
// interface, with implementations for the local disk and for any [fs.FS].
package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/reader"
)

// An Entry describes a file or a directory.
type Entry struct {
	Name    string // the last element of its path
	IsDir   bool
	Size    int64 // in bytes; 0 for a directory
	ModTime time.Time
	// Version changes whenever the file's contents do, like an ETag. It is "" if the FS has no versions.
	Version string
	// IsLink says that a listing found a symbolic link here. The rest describes its target.
	IsLink bool
}

// An FS is a tree of files. Paths are separated by slashes, and the error for
// one that is absent matches [fs.ErrNotExist]. Goroutines may share an FS.
type FS interface {
	// Stat describes a file or a directory.
	Stat(ctx context.Context, path string) (Entry, error)

	// List returns what a directory holds, in any order. The slice is the caller's.
	List(ctx context.Context, dir string) ([]Entry, error)

	// Open opens a file. If the source is an io.Closer, the caller closes it.
	// Given an Entry's version, reads of any other version fail with [reader.ErrChanged].
	Open(ctx context.Context, path, version string) (reader.Source, error)

	// URI returns the absolute, escaped name of a path, which need not exist.
	URI(path string) string
}

// A ParallelFS is an FS with high latency whose calls can overlap, such as an object store. A scan lists its directories
// in parallel, and opens its files in parallel before they are needed.
type ParallelFS interface {
	FS

	// ParallelReads returns the number of calls that a scan should keep in flight.
	ParallelReads() int
}

// A versioner returns the version of a file.
type versioner func(fs.FileInfo) string

// entryOf converts the results of a Stat call.
func entryOf(info fs.FileInfo, err error, version versioner) (Entry, error) {
	if errors.Is(err, syscall.ENOTDIR) {
		// A path through a regular file does not exist either.
		err = fmt.Errorf("%w: %w", err, fs.ErrNotExist)
	}
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{Name: info.Name(), IsDir: info.IsDir(), ModTime: info.ModTime()}
	if !entry.IsDir {
		entry.Size, entry.Version = info.Size(), version(info)
	}
	return entry, nil
}

// describe makes entries of a directory's children. follow describes the target of a symbolic link.
func describe(ctx context.Context, children []fs.DirEntry, version versioner, follow func(name string) (Entry, error)) ([]Entry, error) {
	entries := make([]Entry, 0, len(children))
	for _, child := range children {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		info, err := child.Info()
		entry, err := entryOf(info, err, version)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a writer has just removed it
		}
		if err != nil {
			return nil, err
		}
		if child.Type()&fs.ModeSymlink != 0 {
			// A dangling link stays a file, so that it fails when it is opened, and is not lost.
			if target, err := follow(child.Name()); err == nil {
				entry = target
			} else if !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
		}
		entry.Name, entry.IsLink = child.Name(), child.Type()&fs.ModeSymlink != 0
		entries = append(entries, entry)
	}
	return entries, nil
}

func uriOf(scheme, absolutePath string) string {
	return scheme + ":" + sparktext.EscapePath(absolutePath)
}
