// Package listing finds the files of a dataset, and its partition columns, by Spark's rules.
//
// A dataset is some roots, each a file or a directory. Directories named
// column=value give the files below them a value in that column:
//
//	sales/shop=9/day=2024-02-28/part-0.parquet
//	sales/shop=9/day=__HIVE_DEFAULT_PARTITION__/part-0.parquet
//
// Spark lists the whole tree first. Here a directory is listed when something
// depends on what it holds, which matters where each listing is a request. The
// first partition that is found gives the columns, and the names of directories
// give their types, so the deepest level, which is most of the tree, stays
// unlisted until a scan wants it. The price is that a fault down there is found
// only by the scan that reaches it.
package listing

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// Options say which files belong to a dataset.
type Options struct {
	// BasePath is a directory above all the roots, where partitions start. By default they start at each root.
	BasePath string
	// NameGlob keeps only the files whose names match it.
	NameGlob string
	// Recursive takes the files of all subdirectories, and finds no partitions.
	Recursive bool
	// NoPartitions finds no partitions, so that subdirectories are passed over.
	NoPartitions bool
	// LiteralFiles reads a path that names an existing file, even if the name is hidden or fails NameGlob.
	LiteralFiles bool
	// UserSchema fixes the type and the spelling of the partition columns that it names.
	UserSchema *vector.Schema
	// Report is told of each data file or subdirectory that is passed over, once,
	// when it is first met. Calls never overlap.
	Report func(path, reason string)
}

// A File is a file of a dataset.
type File struct {
	Path    string
	Size    int64
	ModTime time.Time
	Version string
	// Partition has the unescaped text of each partition column, or nil for a
	// null. The files of a directory share it. A summary file has none.
	Partition []*string
}

// An Index is a dataset's tree of files. It lists each directory at most once,
// and so never sees a later change to it. Goroutines may share it.
type Index struct {
	fsys     storage.FS
	opts     Options
	nameGlob glob // nil keeps every name

	rootPaths []string
	roots     []*directory
	model     *directory // the partition that all others must agree with; nil if there are none
	schema    vector.Schema

	// turn guards listings, and the filling of directories. It is no mutex, so that a wait can be cancelled.
	turn     chan struct{}
	listings map[string][]storage.Entry

	reportMu sync.Mutex
	reported map[string]bool
}

// New finds the roots that the paths and globs name, and their partition columns.
// The error for a path that matches nothing matches fs.ErrNotExist.
func New(ctx context.Context, fsys storage.FS, paths []string, opts Options) (*Index, error) {
	x := &Index{
		fsys: fsys, opts: opts,
		turn: make(chan struct{}, 1), listings: map[string][]storage.Entry{}, reported: map[string]bool{},
	}
	if opts.NameGlob != "" {
		var err error
		if x.nameGlob, err = parseGlob(opts.NameGlob); err != nil {
			return nil, fmt.Errorf("the glob for file names %s: %w", opts.NameGlob, err)
		}
	}
	for _, path := range paths {
		if err := x.addRoots(ctx, path); err != nil {
			return nil, err
		}
	}
	if x.findsPartitions() {
		if err := x.discover(ctx); err != nil {
			return nil, err
		}
	}
	return x, nil
}

// Roots returns the paths, cleaned, with each glob replaced by its matches. The slice must not be changed.
func (x *Index) Roots() []string { return x.rootPaths }

// PartitionSchema returns the partition columns, outermost first. All are nullable, and there may be none.
func (x *Index) PartitionSchema() *vector.Schema { return &x.schema }

func (x *Index) findsPartitions() bool { return !x.opts.Recursive && !x.opts.NoPartitions }

func (x *Index) report(path, reason string) {
	if x.opts.Report == nil {
		return
	}
	x.reportMu.Lock()
	defer x.reportMu.Unlock()
	if !x.reported[path] {
		x.reported[path] = true
		x.opts.Report(path, reason)
	}
}
