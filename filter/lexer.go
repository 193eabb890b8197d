package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/sqltext"
)

// A SyntaxError is a mistake in the text of a predicate.
type SyntaxError struct {
	Position int // of the character, counted from 1
	Err      error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("filter: syntax error at position %d: %v", e.Position, e.Err)
}

// Unwrap returns the cause.
func (e *SyntaxError) Unwrap() error { return e.Err }

type tokenKind uint8

const (
	endToken     tokenKind = iota
	symbolToken            // an operator, a bracket, a comma, ? or a reserved word in upper case
	columnToken            // text is the path, as colpath parses it
	literalToken           // in value
	fieldsToken            // a dot and a path, after a subscript
	variantToken           // a colon and a path, which may be empty
)

type token struct {
	kind       tokenKind
	text       string
	value      any
	start, end int // in bytes
}

var (
	reserved = []string{"AND", "OR", "NOT", "IN", "IS", "LIKE", "BETWEEN", "NULL", "TRUE", "FALSE"}
	symbols  = []string{"<=>", "<=", ">=", "<>", "!=", "==", "<", ">", "=", "(", ")", "[", "]", ",", "?", ";"} // longest first
	typeset  = map[rune]string{'≤': "<=", '≥': ">=", '≠': "!="}
)

func isReserved(word string) bool {
	return slices.ContainsFunc(reserved, func(r string) bool { return len(r) == len(word) && strings.EqualFold(r, word) })
}

// A lexer cuts text into tokens. It keeps its first error, and then acts as if the text had ended.
type lexer struct {
	source string
	rest   string
	token
	err error
}

func (l *lexer) offset() int { return len(l.source) - len(l.rest) }

func (l *lexer) fail(at int, err error) {
	if l.err == nil {
		l.err = &SyntaxError{Position: 1 + utf8.RuneCountInString(l.source[:at]), Err: err}
	}
	l.rest, l.token = "", token{}
}

// advance moves to the next token.
func (l *lexer) advance() {
	l.rest = sqltext.SkipSpace(l.rest)
	l.token = token{start: l.offset()}
	if err := l.scan(); err != nil {
		l.fail(l.start, err)
	}
	l.end = l.offset()
}

func (l *lexer) scan() (err error) {
	c, size := utf8.DecodeRuneInString(l.rest)
	switch {
	case l.rest == "":
		return nil
	case sqltext.StartsString(l.rest):
		l.kind = literalToken
		l.value, l.rest, err = sqltext.CutString(l.rest)
		return err
	case c == ':':
		l.kind, l.rest = variantToken, l.rest[1:]
		if next, _ := utf8.DecodeRuneInString(l.rest); next != '`' && !isWordPart(next) {
			return nil
		}
		return l.scanPath()
	case c == '.' && strings.HasSuffix(l.source[:l.start], "]"):
		l.kind, l.rest = fieldsToken, l.rest[1:]
		return l.scanPath()
	case strings.HasPrefix(l.rest, "->"):
		l.kind, l.text, l.rest = symbolToken, "->", l.rest[2:]
		return nil
	case c >= '0' && c <= '9', c == '.', c == '-', c == '+', c == '−':
		return l.scanNumber()
	case c == '`', isWordPart(c):
		return l.scanName()
	case typeset[c] != "":
		l.kind, l.text, l.rest = symbolToken, typeset[c], l.rest[size:]
		return nil
	}
	for _, symbol := range symbols {
		if rest, ok := strings.CutPrefix(l.rest, symbol); ok {
			l.kind, l.text, l.rest = symbolToken, symbol, rest
			return nil
		}
	}
	return unexpected(l.rest)
}

func isWordPart(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)
}

func (l *lexer) word() string {
	rest := strings.TrimLeftFunc(l.rest, isWordPart)
	word := l.rest[:len(l.rest)-len(rest)]
	l.rest = rest
	return word
}

func (l *lexer) scanNumber() (err error) {
	text := strings.Replace(l.number(), "−", "-", 1)
	l.kind = literalToken
	l.value, err = checkNumber(text)
	if err != nil && (text[0] == '-' || text[0] == '+') && !strings.ContainsAny(text, "0123456789") {
		return fmt.Errorf("%w: %s, and a name that is not a plain word goes in `backquotes`", err, noArithmetic)
	}
	return err
}

// number reads a number and any letters attached to it, so that 12abc is one bad token.
func (l *lexer) number() string {
	start := l.rest
	for {
		_, size := utf8.DecodeRuneInString(l.rest)
		l.rest = l.rest[size:]
		word := l.word()
		inExponent := strings.HasSuffix(word, "e") || strings.HasSuffix(word, "E")
		if l.rest == "" || l.rest[0] != '.' && (!inExponent || l.rest[0] != '-' && l.rest[0] != '+') {
			return start[:len(start)-len(l.rest)]
		}
	}
}

// scanName reads a reserved word, a typed literal such as DATE '…', or a column's path.
func (l *lexer) scanName() error {
	start := l.rest
	word := l.word()
	if isReserved(word) {
		l.kind, l.text = symbolToken, strings.ToUpper(word)
		return nil
	}
	l.rest = sqltext.SkipSpace(l.rest)
	if parse := typedLiterals[strings.ToUpper(word)]; parse != nil && sqltext.StartsString(l.rest) {
		text, rest, err := sqltext.CutString(l.rest)
		if err == nil {
			l.kind, l.rest = literalToken, rest
			l.value, err = parse(text)
		}
		return err
	}
	l.kind, l.rest = columnToken, start
	return l.scanPath()
}

// scanPath reads names with dots between them into text.
func (l *lexer) scanPath() error {
	for start := l.rest; ; l.rest = l.rest[1:] {
		if strings.HasPrefix(l.rest, "`") {
			_, rest, closed := colpath.CutQuoted(l.rest)
			if !closed {
				return errors.New("the ` is never closed")
			}
			l.rest = rest
		} else if l.word() == "" {
			return fmt.Errorf("a name must follow the dot in %q", l.source[l.start:l.offset()])
		}
		if !strings.HasPrefix(l.rest, ".") {
			l.text = start[:len(start)-len(l.rest)]
			return nil
		}
	}
}
