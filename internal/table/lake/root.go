// Package lake holds what the table formats share: paths that stay within a table, bounded reads
// of its log, and pruning by a log's statistics.
package lake

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// A Root is a table's folder. It turns the paths in a log into those of a file system.
type Root struct {
	Path         string
	place        Location
	allowOutside bool
	links        *linkChecker
}

// NewRoot returns the root for a request's one path.
func NewRoot(r *dataset.Request, path string) Root {
	uri := r.FS.URI(path)
	if unescaped, err := url.PathUnescape(uri); err == nil {
		uri = unescaped
	}
	root := Root{Path: listing.Join(path, "."), place: ParseLocation(uri), allowOutside: r.AllowOutside}
	if root.place.scheme == "file" && !r.AllowOutside {
		root.links = newLinkChecker(root.Path)
	}
	return root
}

// Join returns the path of something in the table's folder. The name is ours, and not from a log.
func (r Root) Join(name string) string { return listing.Join(r.Path, name) }

// A Location is an unescaped path or URI. Spellings of one place, such as s3a://b/k and s3://b/k, have one scheme.
type Location struct{ scheme, host, path string }

var schemeSyntax = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*$`)

// ParseLocation takes a name literally: it knows no escapes, queries or fragments.
func ParseLocation(name string) Location {
	scheme, rest, found := strings.Cut(name, ":/")
	switch {
	case strings.HasPrefix(name, "/"):
		return Location{scheme: "file", path: name}
	case !found || !schemeSyntax.MatchString(scheme): // the folder key=a: is no scheme
		return Location{path: name}
	}
	l := Location{scheme: strings.ToLower(scheme), path: "/" + rest}
	if store := cloud.StoreOfScheme(scheme); store != "" {
		l.scheme = string(store)
	}
	if rest, hasHost := strings.CutPrefix(rest, "/"); hasHost {
		l.host, rest, _ = strings.Cut(rest, "/")
		l.path = "/" + rest
	}
	return l
}

// IsRelative reports whether the location has neither a scheme nor a leading slash.
func (l Location) IsRelative() bool { return l.scheme == "" }

// Below returns the rest of l after a folder, if it starts with that.
func (l Location) Below(folder Location) (rest string, ok bool) {
	if l.scheme != folder.scheme || !l.hasHost(folder.host) {
		return "", false
	}
	return strings.CutPrefix(l.path, strings.TrimRight(folder.path, "/")+"/")
}

// hasHost also knows Azure's hosts, which are like container@account.dfs.core.windows.net.
// An account has the same files under dfs and blob, and a path may leave the account out.
func (l Location) hasHost(host string) bool {
	if l.scheme != string(cloud.Azure) {
		return l.host == host
	}
	split := func(host string) (container, account string) {
		container, account, _ = strings.Cut(host, "@")
		return container, strings.Replace(strings.ToLower(account), ".dfs.", ".blob.", 1)
	}
	container, account := split(l.host)
	otherContainer, otherAccount := split(host)
	return container == otherContainer && (account == otherAccount || account == "" || otherAccount == "")
}

// Relative returns an absolute name relative to the root, if it starts with that. It returns any other as it is.
func (r Root) Relative(name string) string {
	if rest, ok := ParseLocation(name).Below(r.place); ok {
		return strings.TrimLeft(rest, "/")
	}
	return name
}

// Resolve returns the path of a file that a log names. One outside the root is an error unless the user allows it.
func (r Root) Resolve(name string) (string, error) {
	l := ParseLocation(r.Relative(name))
	switch {
	case name == "":
		return "", errs.Corrupt("the log of %s names a file without a path", r.Path)
	case (!l.IsRelative() || mayLeave(l.path)) && !r.allowOutside:
		return "", fmt.Errorf("the log of %s names %s, which is outside the table's folder: if you trust the log, set the option %s=true",
			r.Path, name, dataset.AllowOutsideOption)
	case l.IsRelative():
		path := r.Join(l.path)
		return path, r.links.check(path)
	case l.scheme != r.place.scheme:
		return "", errs.Unsupported("the log of %s names %s, which is in another kind of storage", r.Path, name)
	case l.host == "":
		return l.path, nil
	default:
		return l.scheme + "://" + l.host + l.path, nil
	}
}

// mayLeave reports whether a relative path can lead out of its folder, here or on Windows.
func mayLeave(name string) bool {
	elements := strings.FieldsFunc(name, func(c rune) bool { return c == '/' || c == '\\' })
	name = path.Clean(name)
	return slices.Contains(elements, "..") || name[0] == '\\' || strings.HasPrefix(name[1:], ":")
}

// Unescape decodes a URI once. It leaves a plus as it is.
func Unescape(uri string) (string, error) {
	name, err := url.PathUnescape(uri)
	if err != nil {
		return "", errs.Corrupt("the path %q is no valid URI", uri)
	}
	return name, nil
}
