package listing

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/scanexec/storage"
)

// addRoots adds what a path names or, failing that, what it matches as a glob.
func (x *Index) addRoots(ctx context.Context, typed string) error {
	if typed == "" {
		return fmt.Errorf("the path is empty: %w", fs.ErrNotExist)
	}
	name := clean(typed)
	entry, err := x.fsys.Stat(ctx, name)
	switch {
	case err == nil:
		x.addRoot(name, entry, x.opts.LiteralFiles, true)
		return nil
	case strings.ContainsAny(typed, globCharacters):
		// Any error will do: a glob may be too long for a name, or no legal one.
		return x.addMatches(ctx, typed)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s: %w", typed, fs.ErrNotExist)
	}
	return err
}

func (x *Index) addMatches(ctx context.Context, pattern string) error {
	g, err := parseGlob(pattern)
	if errors.Is(err, path.ErrBadPattern) {
		return fmt.Errorf("%s: %w, and as a glob: %w", pattern, fs.ErrNotExist, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	matches, err := x.search(ctx, g)
	if err != nil {
		return fmt.Errorf("%s: %w", pattern, err)
	}
	if slices.Contains(strings.Split(pattern, "/"), "**") {
		x.report(pattern, "** matches one level of directories, as * does, and no other")
	}
	if len(matches) == 0 {
		return fmt.Errorf("%s matches nothing: %w", pattern, fs.ErrNotExist)
	}
	// The hidden files that a plain * sweeps up are clutter; those that _* asks for are not.
	wantsHidden := isHidden(path.Base(pattern))
	for _, m := range matches {
		x.addRoot(m.path, m.entry, false, wantsHidden)
	}
	return nil
}

// addRoot adds a directory, or a file as a directory that holds nothing else.
func (x *Index) addRoot(name string, entry storage.Entry, literal, reportHidden bool) {
	x.rootPaths = append(x.rootPaths, name)
	if entry.IsDir {
		x.roots = append(x.roots, &directory{path: name, base: name})
		return
	}
	parent := parentOf(name)
	d := &directory{path: parent, base: parent, filled: true}
	x.roots = append(x.roots, d)
	entry.Name = path.Base(name)
	if entry.Size == 0 && literal {
		x.report(name, "the file is empty")
	}
	if literal {
		d.files = append(d.files, entry)
		return
	}
	x.add(d, entry)
	if reportHidden && isHidden(entry.Name) {
		x.report(name, hiddenFileReason)
	}
}

// rebase gives each root the partition values on the way to it from the base path.
func (x *Index) rebase(ctx context.Context) error {
	base := clean(x.opts.BasePath)
	entry, err := x.fsys.Stat(ctx, base)
	if err != nil {
		return fmt.Errorf("base path: %w", err)
	}
	if !entry.IsDir {
		return fmt.Errorf("the base path %s is not a directory", base)
	}
	// URIs are compared, as one path may be relative and the other not.
	prefix := x.directoryURI(base)
	for i, root := range x.roots {
		way, ok := strings.CutPrefix(x.directoryURI(root.path), prefix)
		if !ok {
			return fmt.Errorf("the base path %s is not above %s", base, x.rootPaths[i])
		}
		if way, err = url.PathUnescape(way); err != nil {
			return fmt.Errorf("the URI of %s: %w", root.path, err)
		}
		d := &directory{path: base, base: base}
		for name := range strings.FieldsFuncSeq(way, func(r rune) bool { return r == '/' }) {
			d = d.child(name)
		}
		root.base, root.pairs, root.pastPairs = d.base, d.pairs, d.pastPairs
	}
	return nil
}

func (x *Index) directoryURI(dir string) string {
	return strings.TrimSuffix(x.fsys.URI(dir), "/") + "/"
}
