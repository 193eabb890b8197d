package listing

import (
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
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
			depth--
			if depth == 0 {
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
