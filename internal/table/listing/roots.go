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
	"sync"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A root is a file or a directory that a path names, or that a glob matches.
type root struct {
	path  string
	entry storage.Entry

	isLiteral   bool // named literally, not matched by a glob
	wantsHidden bool // the path asks for hidden names, as _* does and a plain * does not, so skipping one is reported
}

// folder returns the root if it is a directory, and otherwise the one that it lies in.
func (r *root) folder() string {
	if r.entry.IsDir {
		return r.path
	}
	return parentOf(r.path)
}

func (t *Tree) findRoots(ctx context.Context, paths []string) error {
	var roots []root
	var shared []string // the elements of the directory that all paths start with
	for i, given := range paths {
		found, fixed, err := t.resolve(ctx, given)
		if err != nil {
			return err
		}
		roots = append(roots, found...)
		if i == 0 {
			shared = fixed
		}
		shared = commonPrefix(shared, fixed)
	}
	isOneFile := len(roots) == 1 && roots[0].isLiteral && !roots[0].entry.IsDir
	if !isOneFile {
		if err := t.refuseTablesAbove(ctx, roots); err != nil {
			return err
		}
	}
	relativeElements := func(folder string) ([]string, error) {
		elements := elementsOf(folder)
		return elements[len(commonPrefix(shared, elements)):], nil
	}
	if t.opts.BasePath != "" {
		var err error
		if relativeElements, err = t.relativeToBasePath(ctx); err != nil {
			return err
		}
	}
	t.realRoots = sync.OnceValue(func() map[string]bool { return t.realPaths(roots) })
	var files []*directory
	for _, r := range t.outermost(slices.Clone(roots)) {
		if r.entry.IsLink && t.hasTarget(r.path) {
			t.report(r.path, repeatedLinkReason)
			continue
		}
		relative, err := relativeElements(r.folder())
		if err != nil {
			return err
		}
		d := &directory{path: r.folder(), pairs: t.appendPairs(nil, relative...)}
		if !r.entry.IsDir {
			t.addRootFile(d, r)
			files = append(files, d)
		}
		t.roots, t.rootPaths = append(t.roots, d), append(t.rootPaths, r.path)
	}
	return t.dropOtherFormats(ctx, files)
}

// resolve returns what a path names or, failing that, what it matches as a glob.
// fixed is the elements of its directory, as far as they have no wildcard.
func (t *Tree) resolve(ctx context.Context, given string) (roots []root, fixed []string, err error) {
	if given == "" {
		return nil, nil, fmt.Errorf("the path is empty: %w", fs.ErrNotExist)
	}
	r := root{path: clean(given), isLiteral: true, wantsHidden: true}
	r.entry, err = t.fsys.Stat(ctx, r.path)
	switch {
	case err == nil:
		return []root{r}, elementsOf(r.folder()), nil
	case strings.ContainsAny(r.path, globCharacters):
		// Any error will do: a glob may be too long for a name, or no legal one.
		fixed = elementsOf(r.path)
		fixed = fixed[:slices.IndexFunc(fixed, func(e string) bool { return strings.ContainsAny(e, globCharacters) })]
		roots, globErr := t.resolveGlob(ctx, given)
		if errors.Is(globErr, fs.ErrNotExist) && errors.Is(err, errs.ErrTransfer) && !errors.Is(err, fs.ErrNotExist) {
			return nil, nil, fmt.Errorf("%w; as a glob, it matches nothing", err) // a failed request does not show that it is absent
		}
		return roots, fixed, globErr
	case errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errs.ErrTransfer): // a server's answer says what is missing
		return nil, nil, fmt.Errorf("%s: %w", given, fs.ErrNotExist)
	}
	return nil, nil, err
}

func (t *Tree) resolveGlob(ctx context.Context, pattern string) ([]root, error) {
	g, err := parseGlob(pattern)
	if errors.Is(err, path.ErrBadPattern) {
		return nil, fmt.Errorf("%s: %w, and as a glob: %w", pattern, fs.ErrNotExist, err)
	}
	var matches []root
	if err == nil {
		matches, err = t.findMatches(ctx, g)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pattern, err)
	}
	if len(matches) == 0 {
		return nil, fmt.Errorf("%s matches nothing: %w", pattern, fs.ErrNotExist)
	}
	for i := range matches {
		matches[i].wantsHidden = isHidden(path.Base(pattern))
	}
	return matches, nil
}

func commonPrefix(a, b []string) []string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return a[:n]
}

// outermost drops the roots that lie inside another root, as when a glob matches a directory and its contents. It also
// drops _temporary, which a shell's * matches.
func (t *Tree) outermost(roots []root) []root {
	dirs := map[string]bool{}
	for _, r := range roots {
		if r.entry.IsDir {
			dirs[t.directoryURI(r.path)] = true
		}
	}
	if len(dirs) == 0 || len(roots) == 1 {
		return roots
	}
	return slices.DeleteFunc(roots, func(r root) bool {
		if r.entry.IsDir && path.Base(r.path) == "_temporary" {
			t.report(r.path, "the directory holds output that was never committed")
			return true
		}
		uri, name := strings.TrimSuffix(t.fsys.URI(r.path), "/"), ""
		for !isHidden(name) && strings.Contains(uri, "/") { // listing an outer root does not descend into a hidden name
			var parent string
			parent, name = path.Split(uri)
			if dirs[parent] && !isHidden(name) {
				return true
			}
			uri = strings.TrimSuffix(parent, "/")
		}
		return false
	})
}

func (t *Tree) addRootFile(d *directory, r root) {
	d.filled, r.entry.Name = true, path.Base(r.path)
	if r.isLiteral && t.opts.LiteralFiles && !isSummary(r.entry.Name) {
		t.addFile(d, r.entry)
		return
	}
	t.add(d, r.entry)
	if r.wantsHidden && isHidden(r.entry.Name) {
		t.report(r.path, hiddenFileReason)
	}
}

// relativeToBasePath returns a function that gives the elements of a directory's path below the base path.
func (t *Tree) relativeToBasePath(ctx context.Context) (func(dir string) ([]string, error), error) {
	base := clean(t.opts.BasePath)
	entry, err := t.fsys.Stat(ctx, base)
	if err != nil {
		return nil, fmt.Errorf("base path: %w", err)
	}
	if !entry.IsDir {
		return nil, fmt.Errorf("the base path %s is not a directory", base)
	}
	// URIs are compared, as one path may be relative and the other not.
	prefix := t.directoryURI(base)
	return func(dir string) ([]string, error) {
		relative, ok := strings.CutPrefix(t.directoryURI(dir), prefix)
		if !ok {
			return nil, fmt.Errorf("the base path %s is not above %s", base, dir)
		}
		relative, err := url.PathUnescape(relative)
		if err != nil {
			return nil, fmt.Errorf("the URI of %s: %w", dir, err)
		}
		return strings.Split(relative, "/"), nil
	}, nil
}

func (t *Tree) directoryURI(dir string) string {
	return strings.TrimSuffix(t.fsys.URI(dir), "/") + "/"
}
