package scalar

import (
	"strings"
	"unicode"
)

// IsSpace reports whether c separates words: it is white space, such as a
// no-break space, or is invisible, such as a byte order mark.
func IsSpace(c rune) bool { return unicode.IsSpace(c) || isInvisible(c) }

// isInvisible leaves out the zero-width joiner and non-joiner, which are part of the spelling of words.
func isInvisible(c rune) bool {
	switch c {
	case '\ufeff', '\u200b', '\u2060', '\u180e': // the byte order mark, and the spaces of no width
		return true
	case '\u200e', '\u200f', '\u202a', '\u202b', '\u202c', '\u2066', '\u2067', '\u2068', '\u2069': // marks of direction
		return true
	}
	return false
}

// Trim removes what [IsSpace] accepts from both ends of text.
func Trim(text string) string { return strings.TrimFunc(text, IsSpace) }

// TrimLeft removes what [IsSpace] accepts from the start of text.
func TrimLeft(text string) string { return strings.TrimLeftFunc(text, IsSpace) }
