package listing

import (
	"path"
	"regexp"
)

// These are the functions of package path, but keep both slashes of a path like s3://bucket/key.

var schemeSyntax = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+://`)

func cutScheme(name string) (scheme, rest string) {
	scheme = schemeSyntax.FindString(name)
	return scheme, name[len(scheme):]
}

func clean(name string) string { return join(name, ".") }

func parentOf(name string) string { return join(name, "..") }

func join(dir, name string) string {
	scheme, rest := cutScheme(dir)
	return scheme + path.Join(rest, name)
}
