package listing

import (
	"context"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// maxDepth ends a cycle of links where the file system does not.
const maxDepth = 100

func errTooDeep(path string) error {
	return errs.Limit("more than %d levels of directories, perhaps a cycle of links, at %s", maxDepth, path)
}

// A directory is a node of the tree below one root. A root that is a file is a directory that holds nothing else.
type directory struct {
	path  string
	depth int // below its root
	pairs []Pair

	// These never change once filled is set.
	filled bool
	contents
}

type contents struct {
	files, summaries []File
	subdirs          []*directory
}

func (t *Tree) child(d *directory, name string) *directory {
	return &directory{path: Join(d.path, name), depth: d.depth + 1, pairs: t.appendPairs(d.pairs, name)}
}

// appendPairs adds those of the names that are key=value to a copy of pairs.
func (t *Tree) appendPairs(pairs []Pair, names ...string) []Pair {
	for _, name := range names {
		if pair, ok := ParsePair(name); ok && !t.opts.NoPartitions {
			pairs = append(slices.Clip(pairs), pair)
		}
	}
	return pairs
}

func (d *directory) file(entry storage.Entry) File {
	return File{Join(d.path, entry.Name), entry.Size, entry.ModTime, entry.Version, d.pairs}
}

// fill lists those of the directories that have not been listed, in parallel.
// After a failure, a later call tries again.
func (t *Tree) fill(ctx context.Context, dirs []*directory) error {
	select {
	case t.lock <- struct{}{}:
		defer func() { <-t.lock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	dirs = slices.DeleteFunc(slices.Clone(dirs), func(d *directory) bool { return d.filled })
	paths := make([]string, len(dirs))
	for i, d := range dirs {
		paths[i] = d.path
		if d.depth > maxDepth {
			return errTooDeep(d.path)
		}
	}
	if err := t.list(ctx, paths...); err != nil {
		return err
	}
	var links []root
	for _, d := range dirs {
		if err := t.refuseTable(ctx, d.path); err != nil {
			return err
		}
		d.contents = contents{}
		for _, entry := range t.listings[d.path] {
			t.add(d, entry)
			if entry.IsLink && !isHidden(entry.Name) {
				links = append(links, root{path: Join(d.path, entry.Name), entry: entry})
			}
		}
	}
	if err := t.refuseTablesAbove(ctx, links); err != nil {
		return err
	}
	if err := t.dropOtherFormats(ctx, dirs); err != nil {
		return err
	}
	for _, d := range dirs {
		d.filled = true
	}
	return nil
}

// list puts the entries of the directories in t.listings, sorted by name. Globs and roots share the one listing.
func (t *Tree) list(ctx context.Context, dirs ...string) error {
	dirs = slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return t.listings[dir] != nil })
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	found := make([][]storage.Entry, len(dirs))
	err := parallel.For(ctx, t.opts.Workers, len(dirs), func(ctx context.Context, i int) (err error) {
		found[i], err = t.fsys.List(ctx, dirs[i])
		slices.SortFunc(found[i], func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
		return err
	})
	if err != nil {
		return err
	}
	for i, dir := range dirs {
		t.listings[dir] = found[i]
		if found[i] == nil { // nil would mean that it is not listed
			t.listings[dir] = []storage.Entry{}
		}
	}
	return nil
}
