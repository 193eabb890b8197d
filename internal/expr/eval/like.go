package eval

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// A pattern is a LIKE pattern cut at each %. The first piece is anchored at
// the start of a value, and the last at its end.
type pattern []piece

// A piece is the part of a pattern between two %, cut at each _.
type piece []string

// parsePattern reads a LIKE pattern. A backslash escapes only %, _ and itself, and is otherwise an ordinary character.
func parsePattern(text string) pattern {
	p := pattern{nil}
	var literal []byte
	endLiteral := func() {
		p[len(p)-1], literal = append(p[len(p)-1], string(literal)), literal[:0]
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && strings.IndexByte(`%_\`, text[i+1]) >= 0:
			i++
			literal = append(literal, text[i])
		case c == '_':
			endLiteral()
		case c == '%':
			endLiteral()
			p = append(p, nil)
		default:
			literal = append(literal, c)
		}
	}
	endLiteral()
	return p
}

// prefix returns what every match starts with.
func (p pattern) prefix() string { return p[0][0] }

// suffix returns what every match ends with.
func (p pattern) suffix() string {
	last := p[len(p)-1]
	return last[len(last)-1]
}

func (p pattern) isExact() bool { return len(p) == 1 && len(p[0]) == 1 }

// isPrefix reports whether every value with the prefix matches.
func (p pattern) isPrefix() bool {
	for _, rest := range p[1:] {
		if len(rest) > 1 || rest[0] != "" {
			return false
		}
	}
	return len(p) > 1 && len(p[0]) == 1
}

// longestLiteral returns a text that every match contains.
func (p pattern) longestLiteral() (longest string) {
	for _, literal := range slices.Concat(p...) {
		if len(literal) > len(longest) {
			longest = literal
		}
	}
	return longest
}

// isContains reports whether the pattern is %literal%.
func (p pattern) isContains() bool {
	return len(p) == 3 && slices.Equal(p[0], piece{""}) && len(p[1]) == 1 && slices.Equal(p[2], piece{""})
}

// matcher searches all the values at once for the pattern's longest literal, and tries the pattern on those that hold it.
func (p pattern) matcher() matcher {
	literal, match, isContains := p.longestLiteral(), p.match, p.isContains()
	if isContains {
		match = func(value string) bool { return strings.Contains(value, literal) }
	}
	// An anchored literal costs one comparison a value, which is less than a search.
	var n *kernel.Needle
	if literal != "" && p.prefix() == "" && p.suffix() == "" {
		n = kernel.NewNeedle(literal)
	}
	return func(dst []uint64, d *column.Data) error {
		searched := n != nil && markContaining(dst, d, n)
		if !searched {
			matchTexts(dst, d, match)
		} else if !isContains {
			keepPassing(dst, d, match)
		}
		return nil
	}
}

// match needs no backtracking: the earliest match of a piece between two % is always the best.
func (p pattern) match(value string) bool {
	value, ok := p[0].cutPrefix(value)
	if len(p) == 1 {
		return ok && value == ""
	}
	for i := 1; ok && i < len(p)-1; i++ {
		value, ok = p[i].cutFirst(value)
	}
	return ok && p[len(p)-1].ends(value)
}

func (p piece) cutPrefix(value string) (rest string, ok bool) {
	for i, literal := range p {
		if i > 0 {
			if value == "" {
				return "", false
			}
			value = afterCharacter(value)
		}
		if value, ok = strings.CutPrefix(value, literal); !ok {
			return "", false
		}
	}
	return value, true
}

func (p piece) cutFirst(value string) (rest string, ok bool) {
	for {
		at := strings.Index(value, p[0])
		if at < 0 {
			return "", false
		}
		if rest, ok = p.cutPrefix(value[at:]); ok || at == len(value) {
			return rest, ok
		}
		value = afterCharacter(value[at:])
	}
}

func (p piece) ends(value string) bool {
	for i := len(p) - 1; ; i-- {
		rest, ok := strings.CutSuffix(value, p[i])
		if !ok || i == 0 {
			return ok
		}
		_, size := utf8.DecodeLastRuneInString(rest)
		if size == 0 {
			return false
		}
		value = rest[:len(rest)-size]
	}
}

// afterCharacter drops one UTF-8 character, or one byte that starts none.
func afterCharacter(value string) string {
	_, size := utf8.DecodeRuneInString(value)
	return value[size:]
}

// withPrefix returns the keys that start with prefix.
func withPrefix(prefix string) set[string] {
	s := set[string]{cuts: []string{prefix}}
	for n := len(prefix); n > 0; n-- {
		if prefix[n-1] != 0xff {
			s.cuts = append(s.cuts, prefix[:n-1]+string([]byte{prefix[n-1] + 1}))
			break
		}
	}
	return s
}
