package listing

import (
	"path"
	"regexp"
	"strings"
)

// These are the functions of package path, but keep both slashes of a path like s3://bucket/key.

var schemeSyntax = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

func cutScheme(name string) (scheme, rest string) {
	scheme = schemeSyntax.FindString(name)
	return scheme, name[len(scheme):]
}

func clean(name string) string { return Join(name, ".") }

// parentOf returns "" for a bucket, which has none.
func parentOf(name string) string {
	if scheme, rest := cutScheme(name); scheme != "" && !strings.Contains(rest, "/") {
		return ""
	}
	return Join(name, "..")
}

// elementsOf splits a clean path. An absolute one starts with "", and "." has none.
func elementsOf(name string) []string {
	if name == "." {
		return nil
	}
	return strings.Split(strings.TrimSuffix(name, "/"), "/")
}

// Join is path.Join for two elements, of which the first may have a scheme.
func Join(dir, name string) string {
	scheme, rest := cutScheme(dir)
	return scheme + path.Join(rest, name)
}
