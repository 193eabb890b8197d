package listing

import (
	"path"
	"path/filepath"
	"strings"
)

// A link such as latest -> 2024/01/02 would give its rows a second time.
const repeatedLinkReason = "the link leads to files that are read anyway"

// realPath returns the absolute path of a local file, with no link in it.
func (t *Tree) realPath(name string) (string, bool) {
	if !strings.HasPrefix(t.fsys.URI(name), "file:") {
		return "", false
	}
	name, err := filepath.Abs(name)
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	return filepath.ToSlash(name), err == nil
}

// realPaths returns the resolved paths of the roots, except those that a glob matched through a link.
func (t *Tree) realPaths(roots []root) map[string]bool {
	paths := map[string]bool{}
	for _, r := range roots {
		if name, ok := t.realPath(r.path); ok && !r.entry.IsLink {
			paths[name] = true
		}
	}
	return paths
}

// hasTarget reports whether a link's target is read anyway: it is a root, or listing a root finds it.
func (t *Tree) hasTarget(link string) bool {
	name, ok := t.realPath(link)
	if ok && t.nameGlob != nil && t.nameGlob.matches(path.Base(link)) && !t.nameGlob.matches(path.Base(name)) {
		return false
	}
	for ; ok; name = path.Dir(name) {
		if t.realRoots()[name] {
			return true
		}
		ok = !isHidden(path.Base(name)) && path.Dir(name) != name
	}
	return false
}
