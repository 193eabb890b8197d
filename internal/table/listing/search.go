package listing

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/scanexec/storage"
)

// anyLevels, as a whole element of a glob, matches any number of directories, or none.
const anyLevels = "**"

// A search finds the matches of one pattern.
type search struct {
	*Tree
	matches []root
	links   []string       // the linked directories that it has entered, each with a slash
	visited map[visit]bool // so that several ** do not multiply the work
}

type visit struct {
	dir             string
	numElementsLeft int
}

// findMatches returns what matches g, in order and each path once.
func (t *Tree) findMatches(ctx context.Context, g glob) ([]root, error) {
	var matches []root
	for _, pattern := range g {
		if pattern == "" {
			continue
		}
		start, rest := cutScheme(pattern)
		if path.IsAbs(pattern) {
			start = "/"
		}
		s := search{Tree: t, visited: map[visit]bool{}}
		if err := s.below(ctx, cmp.Or(start, "."), strings.Split(path.Clean(rest), "/"), 0); err != nil {
			return nil, err
		}
		if strings.HasSuffix(pattern, "/") {
			s.matches = slices.DeleteFunc(s.matches, func(m root) bool { return !m.entry.IsDir })
		}
		for i, m := range s.matches {
			isBelow := func(link string) bool { return strings.HasPrefix(m.path+"/", link) }
			s.matches[i].entry.IsLink = m.entry.IsLink || slices.ContainsFunc(s.links, isBelow)
		}
		matches = append(matches, s.matches...)
	}
	slices.SortFunc(matches, func(a, b root) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(matches, func(a, b root) bool { return a.path == b.path }), nil
}

// below matches the elements from the directory dir down. It lists only where an element has a wildcard.
func (s *search) below(ctx context.Context, dir string, elements []string, depth int) error {
	here := visit{dir, len(elements)}
	switch {
	case s.visited[here]:
		return nil
	case depth > maxDepth:
		return errTooDeep(dir)
	case len(elements) == 0, len(elements) == 1 && elements[0] == anyLevels:
		s.matches = append(s.matches, root{path: dir, entry: storage.Entry{IsDir: true}})
		return nil
	}
	s.visited[here] = true
	if !hasWildcard(elements[0]) {
		return s.belowPlainNames(ctx, dir, elements, depth)
	}
	if err := s.list(ctx, dir); err != nil {
		return err
	}
	element, rest := elements[0], elements[1:]
	if element == anyLevels {
		if err := s.below(ctx, dir, rest, depth); err != nil {
			return err
		}
		rest = elements
	}
	var subdirs []string
	for _, entry := range s.listings[dir] {
		switch {
		case !(glob{element}).matches(entry.Name):
		case entry.IsDir && isHidden(entry.Name) && !isHidden(element): // such as _temporary
		case len(rest) == 0:
			s.matches = append(s.matches, root{path: Join(dir, entry.Name), entry: entry})
		case entry.IsDir:
			if entry.IsLink {
				s.links = append(s.links, Join(dir, entry.Name)+"/")
			}
			subdirs = append(subdirs, Join(dir, entry.Name))
		}
	}
	if len(subdirs) > 0 && hasWildcard(rest[0]) {
		if err := s.list(ctx, subdirs...); err != nil {
			return err
		}
	}
	for _, subdir := range subdirs {
		if err := s.below(ctx, subdir, rest, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// belowPlainNames resolves the leading elements that have no wildcard with a single Stat.
func (s *search) belowPlainNames(ctx context.Context, dir string, elements []string, depth int) error {
	numPlain := slices.IndexFunc(elements, hasWildcard)
	if numPlain < 0 {
		numPlain = len(elements)
	}
	name, rest := Join(dir, path.Join(elements[:numPlain]...)), elements[numPlain:]
	entry, err := s.fsys.Stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case len(rest) == 0:
		s.matches = append(s.matches, root{path: name, entry: entry})
	case entry.IsDir:
		return s.below(ctx, name, rest, depth)
	}
	return nil
}

func hasWildcard(element string) bool { return strings.ContainsAny(element, wildcards) }
