// Package listing finds the files of a dataset, and its partition columns.
//
// A dataset is some roots, each a file or a directory. A directory named
// key=value, at any level, gives the files below it a value in that column:
//
//	sales/shop=9/day=2024-02-28/part-0.parquet
//	sales/shop=9/day=__HIVE_DEFAULT_PARTITION__/late/part-0.parquet
//
// A [Tree] lists directories as they are needed, since each listing may be a
// request. A [Partitioning] gives the keys their types, and lets a filter rule
// out directories before they are listed.
package listing

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/parqvec/parqvec/scanexec/storage"
)

// Options say which files belong to a dataset.
type Options struct {
	// BasePath is a directory above all the roots. Only directories below it give partition keys. The default is the
	// common directory of the paths as given, before any wildcard.
	BasePath string
	// NameGlob keeps only the files whose names match it.
	NameGlob string
	// NoPartitions treats key=value as an ordinary directory name.
	NoPartitions bool
	// OnlyParquet leaves out a file that has another extension than .parquet, and no Parquet magic.
	OnlyParquet bool
	// LiteralFiles reads a path that names an existing file, even if the name is hidden or fails NameGlob.
	LiteralFiles bool
	// IgnoreTableLogs reads the files of a Delta or Iceberg table or the like, which is otherwise an error.
	IgnoreTableLogs bool
	// Workers is the most calls of the file system that run at once.
	Workers int
	// Report is called once for each file that is left out, except the usual hidden files such as _SUCCESS. Calls never overlap.
	Report func(path, reason string)
}

// A File is a file of a dataset.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
	Version string
	// Pairs are the keys and values in its path, outermost first. The files of a directory share them.
	Pairs []Pair
}

// A Tree is the files of a dataset. It lists each directory at most once, and so
// never sees a later change to it. Goroutines may share it.
type Tree struct {
	fsys     storage.FS
	opts     Options
	nameGlob glob // nil keeps every name

	rootPaths []string
	roots     []*directory
	// realRoots returns the roots without links in their paths.
	realRoots func() map[string]bool

	// lock guards listings, and the filling of directories. It is a channel so that a wait can be cancelled.
	lock     chan struct{}
	listings map[string][]storage.Entry

	reportMu sync.Mutex
	reported map[string]bool
}

// New finds the roots that the paths and globs name. The error for a path that
// matches nothing matches fs.ErrNotExist.
func New(ctx context.Context, fsys storage.FS, paths []string, opts Options) (*Tree, error) {
	t := &Tree{
		fsys: fsys, opts: opts,
		lock: make(chan struct{}, 1), listings: map[string][]storage.Entry{}, reported: map[string]bool{},
	}
	if opts.NameGlob != "" {
		var err error
		if t.nameGlob, err = parseGlob(opts.NameGlob); err != nil {
			return nil, fmt.Errorf("the glob for file names %s: %w", opts.NameGlob, err)
		}
	}
	if err := t.findRoots(ctx, paths); err != nil {
		return nil, err
	}
	return t, nil
}

// Roots returns the paths, cleaned, with each glob replaced by its matches. The slice must not be changed.
func (t *Tree) Roots() []string { return t.rootPaths }

func (t *Tree) report(path, reason string) {
	if t.opts.Report == nil {
		return
	}
	t.reportMu.Lock()
	defer t.reportMu.Unlock()
	if !t.reported[path] {
		t.reported[path] = true
		t.opts.Report(path, reason)
	}
}
