package listing

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A tableLog is the metadata directory of a table format such as Delta Lake. It says which files and rows are live, so
// reading the files without it gives wrong results.
type tableLog struct {
	name, owner string
	isRead      bool // by a load of the table's folder
	// holds recognises one of the log's files, to tell it from an ordinary directory of the same name. Nil accepts any directory.
	holds func(name string) bool
}

var tableLogs = []tableLog{
	{name: "_delta_log", owner: "a Delta table", isRead: true},
	{name: "metadata", owner: "an Iceberg table", isRead: true, holds: func(name string) bool {
		return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
	}},
	{name: "_spark_metadata", owner: "a streaming sink", isRead: true},
	{name: ".hoodie", owner: "a Hudi table"},
}

func (l *tableLog) isIn(entries []storage.Entry) bool {
	return slices.ContainsFunc(entries, func(e storage.Entry) bool { return !e.IsDir && l.holds(e.Name) })
}

func (l *tableLog) refusal(dir string) error {
	if l.isRead {
		return errs.Unsupported("%s is %s, whose files may hold deleted and uncommitted rows: give its folder as the only path, with no glob, "+
			"and choose rows by a filter. To read the files all the same, set the option ignoreTableLog=true", dir, l.owner)
	}
	return errs.Unsupported("%s is %s, and its log in %s is not read: its files may hold deleted and uncommitted rows. "+
		"To read them all the same, set the option ignoreTableLog=true", dir, l.owner, l.name)
}

// hasSubdir searches a listing, which is sorted.
func hasSubdir(entries []storage.Entry, name string) bool {
	i, found := slices.BinarySearchFunc(entries, name, func(e storage.Entry, name string) int { return strings.Compare(e.Name, name) })
	return found && entries[i].IsDir
}

// refuseTable fails if a directory that has been listed holds a table's log.
func (t *Tree) refuseTable(ctx context.Context, dir string) error {
	for _, log := range tableLogs {
		if t.opts.IgnoreTableLogs || !hasSubdir(t.listings[dir], log.name) {
			continue
		}
		if log.holds == nil {
			return log.refusal(dir)
		}
		logDir := Join(dir, log.name)
		if err := t.list(ctx, logDir); err != nil {
			return err
		}
		if log.isIn(t.listings[logDir]) {
			return log.refusal(dir)
		}
	}
	return nil
}

// refuseTablesAbove fails if one of the paths lies within a table, as it is spelt or once its links
// are resolved. A directory that we may not look into is assumed not to be a table.
func (t *Tree) refuseTablesAbove(ctx context.Context, roots []root) error {
	if t.opts.IgnoreTableLogs {
		return nil
	}
	var unlisted []string
	for _, dir := range t.ancestors(roots) {
		if t.listings[dir] == nil {
			unlisted = append(unlisted, dir) // it may be far too large to list
		} else if err := t.refuseTable(ctx, dir); err != nil {
			return err
		}
	}
	return parallel.For(ctx, t.opts.Workers, len(unlisted)*len(tableLogs), func(ctx context.Context, i int) error {
		dir, log := unlisted[i/len(tableLogs)], &tableLogs[i%len(tableLogs)]
		found, err := log.isAt(ctx, t.fsys, dir)
		if found {
			return log.refusal(dir)
		}
		return err
	})
}

// isAt reports whether a directory has the log, without listing that directory.
func (l *tableLog) isAt(ctx context.Context, fsys storage.FS, dir string) (bool, error) {
	entry, err := fsys.Stat(ctx, Join(dir, l.name))
	found := err == nil && entry.IsDir
	if found && l.holds != nil {
		var entries []storage.Entry
		entries, err = fsys.List(ctx, Join(dir, l.name))
		found = l.isIn(entries)
	}
	// A glob may be too long for a name, or no legal one.
	isNoName := errors.Is(err, fs.ErrInvalid) || strings.ContainsAny(dir, globCharacters) && !errors.Is(err, errs.ErrTransfer)
	if err == nil || isNoName || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return found, nil
	}
	return false, err // a failure does not show that there is no log
}

// FindLog returns the name of the log that makes a directory a table, or "". Of several, it is the one that counts.
func FindLog(ctx context.Context, fsys storage.FS, dir string, workers int) (string, error) {
	found := make([]bool, len(tableLogs))
	err := parallel.For(ctx, workers, len(tableLogs), func(ctx context.Context, i int) (err error) {
		if tableLogs[i].isRead && dir != "" {
			found[i], err = tableLogs[i].isAt(ctx, fsys, dir)
		}
		return err
	})
	if i := slices.Index(found, true); i >= 0 && err == nil {
		return tableLogs[i].name, nil
	}
	return "", err
}

// ancestors returns each directory above a root once, the nearest first.
func (t *Tree) ancestors(roots []root) (dirs []string) {
	seen := map[string]bool{}
	climb := func(dir string) {
		for ; dir != "" && !seen[dir] && !seen[t.directoryURI(dir)]; dir = parentOf(dir) {
			seen[dir], seen[t.directoryURI(dir)] = true, true
			dirs = append(dirs, dir)
		}
	}
	resolved := map[string]bool{}
	for _, r := range roots {
		climb(parentOf(r.path))
		name := r.path
		if !r.entry.IsDir && !r.entry.IsLink {
			name = r.folder() // resolve the folder once for all its files
		}
		if resolved[name] {
			continue
		}
		resolved[name] = true
		if target, ok := t.realPath(name); ok && name == r.path {
			climb(parentOf(target))
		} else if ok {
			climb(target)
		}
	}
	return dirs
}
