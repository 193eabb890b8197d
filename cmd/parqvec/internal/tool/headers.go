package tool

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// ParseHeaders reads arguments like "Name: value", and like @FILE for a file of such lines.
// Its errors quote none of them, as any may be a secret.
func ParseHeaders(args []string) (http.Header, error) {
	header := http.Header{}
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "@")
		text, err := lineEnds.Replace(arg), error(nil)
		if isFile {
			text, err = readText(path)
		}
		if err != nil {
			return nil, fmt.Errorf("the file of --header: %w", err)
		}
		for i, line := range strings.Split(text, "\n") {
			err := addHeader(header, line)
			if err != nil && isFile {
				return nil, fmt.Errorf("the file of --header: line %d: %w", i+1, err)
			} else if err != nil {
				return nil, fmt.Errorf("--header: %w", err)
			}
		}
	}
	return header, nil
}

var headerName = regexp.MustCompile("^[-!#$%&*+.^_|~0-9A-Za-z][-!#$%&'*+.^_`|~0-9A-Za-z]*$")

// addHeader passes over an empty line and a comment.
func addHeader(header http.Header, line string) error {
	line = strings.TrimSpace(strings.Map(plainSpace, line))
	if line == "" || line[0] == '#' {
		return nil
	}
	name, value, hasColon := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	switch {
	case strings.ContainsFunc(line, func(c rune) bool { return c == unicode.ReplacementChar || c != '\t' && unicode.IsControl(c) }):
		return errors.New("the header is malformed: it must be UTF-8 text, without control characters")
	case !hasColon || !headerName.MatchString(name):
		return errors.New(`the header is malformed: want Name: value on one line, with no quotes around it`)
	}
	header.Add(name, strings.TrimSpace(value))
	return nil
}

// plainSpace undoes what pasting does to a token: it adds no-break spaces, and characters of no width.
func plainSpace(c rune) rune {
	switch {
	case unicode.Is(unicode.Zs, c):
		return ' '
	case scalar.IsSpace(c) && !unicode.IsSpace(c):
		return -1
	default:
		return c
	}
}
