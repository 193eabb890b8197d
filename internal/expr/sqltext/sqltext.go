// Package sqltext holds the lexical rules that filters, schemas and SQL statements share: spaces, comments and strings.
package sqltext

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/expr/colpath"
)

// CutComment removes the comment that text starts with. One that starts with -- stops before the line break.
// Comments in /* */ nest, as in Spark, and one that is never closed is not removed.
func CutComment(text string) (rest string, found bool) {
	if strings.HasPrefix(text, "--") {
		if end := strings.IndexAny(text, "\n\r\v\u0085\u2028\u2029"); end >= 0 {
			return text[end:], true
		}
		return "", true
	}
	if !strings.HasPrefix(text, "/*") {
		return text, false
	}
	for i, depth := 2, 1; i+2 <= len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			i, depth = i+1, depth+1
		case "*/":
			if depth == 1 {
				return text[i+2:], true
			}
			i, depth = i+1, depth-1
		}
	}
	return text, false
}

// SkipSpace removes the spaces and comments that text starts with.
func SkipSpace(text string) string {
	for found := true; found; {
		text, found = CutComment(scalar.TrimLeft(text))
	}
	return text
}

const curlyQuotes = "‘’"

// StartsString reports whether text starts with a single quote, plain or curly.
func StartsString(text string) bool {
	c, _ := utf8.DecodeRuneInString(text)
	return c == '\'' || strings.ContainsRune(curlyQuotes, c)
}

// CutString reads the string that text starts with. In plain quotes, a quote is doubled. Curly quotes are what a word
// processor makes of those, so it is unknown whether one within the string was typed as plain, and that is an error.
func CutString(text string) (value, rest string, err error) {
	opening, size := utf8.DecodeRuneInString(text)
	if opening == '\'' {
		value, rest, closed := colpath.CutQuoted(text)
		if !closed {
			return "", "", errors.New("the ' is never closed: end the string with a plain ', and double each ' within it")
		}
		return value, rest, nil
	}
	end := size + max(0, strings.IndexAny(text[size:], "'"+curlyQuotes))
	rest, closed := strings.CutPrefix(text[end:], "’")
	if !closed || StartsString(rest) {
		return "", "", fmt.Errorf("it is unclear where the string that starts with %c ends: put it in plain 'single quotes'", opening)
	}
	return text[size:end], rest, nil
}

// PlainSpaces replaces each character of a space or a comment with one ASCII space, so that positions stay
// the same. Strings and names in backquotes stay as they are, and so does all after one that is never closed.
func PlainSpaces(text string) string {
	var plain strings.Builder
	for text != "" {
		rest := SkipSpace(text)
		plain.WriteString(strings.Repeat(" ", utf8.RuneCountInString(text[:len(text)-len(rest)])))
		_, size := utf8.DecodeRuneInString(rest)
		text = rest[size:]
		switch {
		case StartsString(rest):
			_, text, _ = CutString(rest)
		case strings.HasPrefix(rest, "`"):
			_, text, _ = colpath.CutQuoted(rest)
		case strings.HasPrefix(rest, "/*"):
			text = ""
		}
		plain.WriteString(rest[:len(rest)-len(text)])
	}
	return plain.String()
}
