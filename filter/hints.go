package filter

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// unexpected describes text that starts no token, with the way out where it is a habit from another language or a word processor.
func unexpected(text string) error {
	c, size := utf8.DecodeRuneInString(text)
	var hint string
	switch {
	case c == utf8.RuneError && size == 1, c == 0:
		return fmt.Errorf("unexpected byte %#02x: the text must be UTF-8", text[0])
	case strings.HasPrefix(text, "/*"):
		return errors.New("the comment is never closed: end it with */")
	case c == '#', strings.HasPrefix(text, "//"):
		hint = "a comment starts with --, and a name that is not a plain word goes in `backquotes`"
	case strings.HasPrefix(text, "&lt;"), strings.HasPrefix(text, "&gt;"), strings.HasPrefix(text, "&#"):
		hint = "this is an escape of HTML, so write the character itself"
	case strings.ContainsRune("&|!~", c):
		hint = "write AND, OR and NOT as words"
	case strings.ContainsRune("*/%", c):
		hint = noArithmetic
	case unicode.Is(unicode.Quotation_Mark, c), c == '´', c == '′':
		hint = "put a string in plain 'single quotes', and a name in `backquotes`"
	case unicode.Is(unicode.Dash, c):
		hint = "write a plain - for a minus, or -- for a comment"
	case unicode.Is(unicode.Sc, c):
		hint = "write a number without its currency, and a parameter as ?"
	case c == '\\':
		hint = "a backslash escapes nothing, so double a quote within a string"
	case c >= utf8.RuneSelf:
		hint = fmt.Sprintf("write %U as the ASCII sign that it stands for, or put it in quotes", c)
	default:
		return fmt.Errorf("unexpected %q", c)
	}
	return fmt.Errorf("unexpected %q: %s", c, hint)
}

const noArithmetic = "a filter has no arithmetic"

// hint explains why the current token cannot follow the text before it, or returns "".
func (l *lexer) hint() string {
	before, rest := strings.TrimRightFunc(l.source[:l.start], unicode.IsSpace), l.source[l.start:]
	last, _ := utf8.DecodeLastRuneInString(before)
	isAttached := len(before) == l.start
	switch {
	case isAttached && (last == '\'' || last == '’') && l.kind == columnToken:
		return ": within plain 'single quotes', write a quote twice, as in 'it''s'"
	case unicode.IsDigit(last) && len(rest) > 1 && unicode.IsDigit(rune(strings.TrimPrefix(rest, ",")[0])):
		return ": write a number as in 1234.5, with no separator of thousands, and put a date in quotes"
	case unicode.IsDigit(last) && isAttached && (rest[0] == '-' || rest[0] == ':'):
		return ": put a date or a time in 'single quotes'"
	case l.kind == literalToken && (rest[0] == '-' || rest[0] == '+'):
		return ": " + noArithmetic + ", and a name that is not a plain word goes in `backquotes`"
	case l.kind == symbolToken && l.text == "[":
		return ": a list of values goes in (parentheses), and a name in `backquotes`"
	default:
		return ""
	}
}
