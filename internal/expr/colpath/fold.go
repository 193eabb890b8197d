package colpath

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/parqvec/parqvec/vector"
)

// Fold returns the same key for exactly the names that differ only in case and in their Unicode normal
// form. An é may be one character, or an e and an accent, as macOS spells it. The key is not for display.
func Fold(name string) string {
	if isASCII(name) {
		return strings.ToUpper(name)
	}
	// A change of case can undo the normal form, so Unicode's caseless matching decomposes twice.
	return norm.NFD.String(strings.Map(foldRune, norm.NFD.String(name)))
}

// foldRune returns the least of the characters that differ from c only in case.
func foldRune(c rune) rune {
	least := c
	for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
		least = min(least, other)
	}
	return least
}

// EqualFold reports whether two names have the same [Fold].
func EqualFold(a, b string) bool {
	if isASCII(a) && isASCII(b) {
		return strings.EqualFold(a, b)
	}
	return Fold(a) == Fold(b)
}

// Normal returns a name in Unicode's composed normal form, with its case kept.
func Normal(name string) string {
	if isASCII(name) {
		return name
	}
	return norm.NFC.String(name)
}

// Closest picks the best of matches, the positions of the fields that equal name under [EqualFold]. It prefers
// exact names, then those that differ only in their normal form, and otherwise returns all.
func Closest(name string, fields []vector.Field, matches []int) []int {
	if len(matches) < 2 {
		return matches
	}
	normal := Normal(name)
	for _, differs := range []func(int) bool{
		func(i int) bool { return fields[i].Name != name },
		func(i int) bool { return Normal(fields[i].Name) != normal },
	} {
		if closer := slices.DeleteFunc(slices.Clone(matches), differs); len(closer) > 0 {
			return closer
		}
	}
	return matches
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
