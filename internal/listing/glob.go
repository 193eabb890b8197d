package listing

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/scanexec/storage"
)

const (
	wildcards      = `*?[\`
	globCharacters = wildcards + "{"

	// maxAlternatives bounds the expansion of braces, which is exponential.
	maxAlternatives = 10_000
)

// A glob is the patterns, in the syntax of path.Match, that its braces expand to.
type glob []string

func parseGlob(text string) (glob, error) {
	var g glob
	for pending := []string{caretsForBangs(text)}; len(pending) > 0; {
		if len(g)+len(pending) > maxAlternatives {
			return nil, errs.Limit("the braces stand for more than %d patterns", maxAlternatives)
		}
		pattern := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		marks := firstBraces(pattern)
		for i := 1; i < len(marks); i++ {
			pending = append(pending, pattern[:marks[0]]+pattern[marks[i-1]+1:marks[i]]+pattern[marks[len(marks)-1]+1:])
		}
		if marks == nil {
			for element := range strings.SplitSeq(pattern, "/") {
				if _, err := path.Match(element, ""); err != nil {
					return nil, err
				}
			}
			g = append(g, pattern)
		}
	}
	return g, nil
}

// operators returns the positions of the bytes that are neither escaped nor within a class's brackets.
func operators(pattern string) []int {
	var positions []int
	inClass := false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass:
			inClass = c != ']'
		default:
			inClass = c == '['
			positions = append(positions, i)
		}
	}
	return positions
}

// caretsForBangs turns the shell's [!a] into [^a].
func caretsForBangs(pattern string) string {
	result := []byte(pattern)
	for _, i := range operators(pattern) {
		if strings.HasPrefix(pattern[i:], "[!") {
			result[i+1] = '^'
		}
	}
	return string(result)
}

// firstBraces returns the positions of the first opening brace, its commas and its closing brace, or nil.
func firstBraces(pattern string) []int {
	var marks []int
	depth := 0
	for _, i := range operators(pattern) {
		c := pattern[i]
		if c == '{' {
			depth++
		}
		if depth == 1 && (c == '{' || c == ',' || c == '}') {
			marks = append(marks, i)
		}
		if c == '}' && depth > 0 {
			if depth--; depth == 0 {
				return marks
			}
		}
	}
	return nil
}

func (g glob) matches(name string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // parseGlob has checked the syntax
		return matched
	})
}

type match struct {
	path  string
	entry storage.Entry
}

// search returns what matches g, in order and each path once.
func (x *Index) search(ctx context.Context, g glob) ([]match, error) {
	var matches []match
	for _, pattern := range g {
		if pattern == "" {
			continue
		}
		start, rest := cutScheme(pattern)
		if path.IsAbs(pattern) {
			start = "/"
		}
		found, err := x.searchBelow(ctx, cmp.Or(start, "."), strings.Split(path.Clean(rest), "/"))
		if err != nil {
			return nil, err
		}
		if strings.HasSuffix(pattern, "/") {
			found = slices.DeleteFunc(found, func(m match) bool { return !m.entry.IsDir })
		}
		matches = append(matches, found...)
	}
	slices.SortFunc(matches, func(a, b match) int { return strings.Compare(a.path, b.path) })
	return slices.CompactFunc(matches, func(a, b match) bool { return a.path == b.path }), nil
}

// searchBelow lists only the directories in which an element has a wildcard.
func (x *Index) searchBelow(ctx context.Context, dir string, elements []string) ([]match, error) {
	numPlain := slices.IndexFunc(elements, func(e string) bool { return strings.ContainsAny(e, wildcards) })
	if numPlain < 0 {
		numPlain = len(elements)
	}
	if numPlain > 0 {
		dir, elements = join(dir, path.Join(elements[:numPlain]...)), elements[numPlain:]
		entry, err := x.fsys.Stat(ctx, dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case err != nil:
			return nil, err
		case len(elements) == 0:
			return []match{{dir, entry}}, nil
		case !entry.IsDir:
			return nil, nil
		}
	}
	entries, err := x.list(ctx, dir)
	if err != nil {
		return nil, err
	}
	var matches []match
	for _, entry := range entries {
		switch {
		case !glob(elements[:1]).matches(entry.Name):
		case len(elements) == 1:
			matches = append(matches, match{join(dir, entry.Name), entry})
		case entry.IsDir:
			found, err := x.searchBelow(ctx, join(dir, entry.Name), elements[1:])
			if err != nil {
				return nil, err
			}
			matches = append(matches, found...)
		}
	}
	return matches, nil
}
