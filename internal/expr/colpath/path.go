// Package colpath parses the names of columns as users type them, and finds them in a schema.
//
// A path is names joined by dots. A name in backquotes may hold anything, with
// a backquote doubled: a.b is field b of a, and `a.b` is one name.
package colpath

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// A Path is the names from a top-level column down to one of its fields.
type Path []string

// Parse reads a path. A name without backquotes runs to the next dot.
func Parse(text string) (Path, error) {
	var path Path
	for rest := text; ; rest = rest[1:] {
		var name string
		if strings.HasPrefix(rest, "`") {
			var closed bool
			if name, rest, closed = CutQuoted(rest); !closed {
				return nil, fmt.Errorf("column name %q has an unclosed backquote", text)
			}
		} else {
			name, _, _ = strings.Cut(rest, ".")
			if name == "" {
				return nil, fmt.Errorf("column name %q is empty or has an empty part", text)
			}
			rest = rest[len(name):]
		}
		path = append(path, name)
		if rest == "" {
			return path, nil
		}
		if rest[0] != '.' {
			return nil, fmt.Errorf("column name %q needs a dot after its closing backquote", text)
		}
	}
}

// CutQuoted reads a quoted string at the start of text, whose first byte is the quote. Inside, a quote is doubled.
func CutQuoted(text string) (inner, rest string, closed bool) {
	quote := text[:1]
	for i := 1; i < len(text); i++ {
		if text[i] != quote[0] {
			continue
		}
		if !strings.HasPrefix(text[i+1:], quote) {
			return strings.ReplaceAll(text[1:i], quote+quote, quote), text[i+1:], true
		}
		i++
	}
	return "", "", false
}

// SplitList cuts "a, b.c" into paths at the commas outside backquotes, and trims the spaces around each.
func SplitList(text string) []string {
	paths := []string{}
	if text == "" {
		return paths
	}
	start, quoted := 0, false
	for i, c := range text {
		if c == '`' {
			quoted = !quoted
		}
		if c == ',' && !quoted {
			paths = append(paths, scalar.Trim(text[start:i]))
			start = i + 1
		}
	}
	return append(paths, scalar.Trim(text[start:]))
}

// String prints the path so that it parses back. Only plain words go without backquotes.
func (p Path) String() string {
	names := make([]string, len(p))
	for i, name := range p {
		names[i] = name
		if !isWord(name) {
			names[i] = "`" + strings.ReplaceAll(name, "`", "``") + "`"
		}
	}
	return strings.Join(names, ".")
}

func isWord(name string) bool {
	for i, c := range name {
		if c != '_' && !unicode.IsLetter(c) && (i == 0 || !unicode.IsDigit(c) && !unicode.IsMark(c)) {
			return false
		}
	}
	return name != ""
}
