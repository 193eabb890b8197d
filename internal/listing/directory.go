package listing

import (
	"context"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// maxDepth ends a cycle of links where the file system does not.
const maxDepth = 100

// Summary files hold a schema and no rows.
const (
	commonSummary = "_common_metadata"
	fullSummary   = "_metadata"
)

// A directory is a node of the tree below one root.
//
// Spark walks up from each directory with data: past plain names, along a run of
// pairs, to a plain name or the root. The same result is kept here on the way down.
type directory struct {
	path  string
	depth int // below its root

	pairs     []pair // the last run of them in its path
	base      string // the parent of that run; without pairs, the directory itself
	pastPairs bool   // a plain name follows the run

	// These never change once filled is set.
	filled    bool
	files     []storage.Entry
	summaries []storage.Entry
	subdirs   []*directory
}

func (d *directory) child(name string) *directory {
	c := &directory{path: join(d.path, name), depth: d.depth + 1}
	p, isPair := parsePair(name)
	switch {
	case isPair && len(d.pairs) > 0 && !d.pastPairs:
		c.base, c.pairs = d.base, append(slices.Clip(d.pairs), p)
	case isPair:
		c.base, c.pairs = d.path, []pair{p}
	case len(d.pairs) > 0:
		c.base, c.pairs, c.pastPairs = d.base, d.pairs, true
	default:
		c.base = c.path
	}
	return c
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, "._COPYING_")
}

const hiddenFileReason = "the file has a hidden name"

// whyHiddenMatters returns "" for the clutter that writers leave, which is nearly every hidden entry.
func whyHiddenMatters(entry storage.Entry) string {
	switch name := entry.Name; {
	case entry.IsDir && (name == "_delta_log" || name == "_spark_metadata"):
		return "the table's log is not read, so files that it rules out count as data"
	case !entry.IsDir && strings.HasPrefix(name, "_") && strings.HasSuffix(name, ".parquet"):
		return hiddenFileReason
	default:
		return ""
	}
}

// add puts an entry in d, unless its name rules it out.
func (x *Index) add(d *directory, entry storage.Entry) {
	switch name := entry.Name; {
	case !entry.IsDir && x.nameGlob != nil && !x.nameGlob.matches(name):
	case !entry.IsDir && (name == commonSummary || name == fullSummary):
		d.summaries = append(d.summaries, entry)
	case isHidden(name):
		if reason := whyHiddenMatters(entry); reason != "" {
			x.report(join(d.path, name), reason)
		}
	case entry.IsDir:
		d.subdirs = append(d.subdirs, d.child(name))
	default:
		d.files = append(d.files, entry)
	}
}

func (x *Index) takeTurn(ctx context.Context) error {
	select {
	case x.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (x *Index) endTurn() { <-x.turn }

// fill learns what d holds. After a failure, a later call tries again.
func (x *Index) fill(ctx context.Context, d *directory) error {
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	defer x.endTurn()
	if err := ctx.Err(); err != nil || d.filled {
		return err
	}
	if d.depth > maxDepth {
		return errs.Limit("more than %d levels of directories, perhaps a cycle of links, at %s", maxDepth, d.path)
	}
	entries, err := x.list(ctx, d.path)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		x.add(d, entry)
	}
	d.filled = true
	return nil
}

// list returns a directory's entries by name. Globs and overlapping roots share the one listing.
func (x *Index) list(ctx context.Context, dir string) ([]storage.Entry, error) {
	entries, known := x.listings[dir]
	if !known {
		var err error
		if entries, err = x.listNow(ctx, dir); err != nil {
			return nil, err
		}
		x.listings[dir] = entries
	}
	return entries, nil
}

func (x *Index) listNow(ctx context.Context, dir string) ([]storage.Entry, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := x.fsys.List(ctx, dir)
	slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, err
}

// firstPartition returns the first directory, at or below one of dirs, that has both pairs and data, or nil.
func (x *Index) firstPartition(ctx context.Context, dirs ...*directory) (*directory, error) {
	for _, d := range dirs {
		if err := x.fill(ctx, d); err != nil {
			return nil, err
		}
		if len(d.pairs) > 0 && len(d.files) > 0 {
			return d, nil
		}
		if found, err := x.firstPartition(ctx, d.subdirs...); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}
