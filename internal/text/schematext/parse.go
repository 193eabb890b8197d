// Package schematext parses a schema as users type it.
//
// It takes what [vector.Schema.String] prints, Spark's DDL, and any mix of the two:
//
//	id: int64 not null, tags: list<string>, at: timestamp(ms, UTC)
//	id BIGINT NOT NULL, tags ARRAY<STRING>, s STRUCT<a: INT> COMMENT 'a note'
//
// Commas or line breaks separate the fields, and only names keep their case. A name before a
// colon may hold spaces. Any name may go in `backquotes` or in "double quotes", with Go's escapes.
// SQL's comments, parentheses around the columns and a final semicolon are ignored.
package schematext

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/sqltext"
	"github.com/parqvec/parqvec/vector"
)

// maxDepth is the default limit on the depth of a file's schema.
const maxDepth = 1000

// Parse reads a schema of one field or more. An error gives the place of the mistake.
func Parse(text string) (*vector.Schema, error) {
	p := parser{source: text, rest: text}
	p.checkEncoding()
	fields := p.columns()
	p.accept(";")
	p.skipSpace()
	if p.rest != "" || len(fields) == 0 {
		p.expected(`a column, as in "id: int64"`)
	}
	if p.err != nil {
		return nil, p.err
	}
	return &vector.Schema{Fields: fields}, nil
}

// A parser keeps its first error, and then acts as if the text had ended.
type parser struct {
	source, rest string
	depth        int
	err          error
}

// checkEncoding refuses text in another encoding, whose names would match no column and so read as nulls.
func (p *parser) checkEncoding() {
	for i, c := range p.source {
		if c == 0 || c == utf8.RuneError && !strings.HasPrefix(p.source[i:], "\ufffd") {
			p.fail(p.source[i:], "unexpected byte %#02x: the text must be UTF-8", p.source[i])
			return
		}
	}
}

// fail reports a mistake at the start of at, which is a suffix of the source.
func (p *parser) fail(at, format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("schema: %s: %s", p.place(at), fmt.Sprintf(format, args...))
	}
	p.rest = ""
}

func (p *parser) place(at string) string {
	before := strings.TrimPrefix(p.source[:len(p.source)-len(at)], "\ufeff")
	position := 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:])
	if !strings.Contains(scalar.Trim(p.source), "\n") && !strings.Contains(before, "\n") {
		return fmt.Sprintf("position %d", position)
	}
	return fmt.Sprintf("line %d, position %d", 1+strings.Count(before, "\n"), position)
}

func (p *parser) expected(what string) {
	p.skipSpace()
	if p.rest == "" {
		p.fail(p.rest, "expected %s, but the text ends", what)
	} else {
		p.fail(p.rest, "expected %s, not %.20q", what, p.rest)
	}
}

func (p *parser) skipSpace() { p.rest = sqltext.SkipSpace(p.rest) }

func (p *parser) accept(symbol string) bool {
	rest, found := strings.CutPrefix(sqltext.SkipSpace(p.rest), symbol)
	if found {
		p.rest = rest
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(strconv.Quote(symbol))
	}
}

func isLineBreak(c rune) bool { return strings.ContainsRune("\n\r\v\u0085\u2028\u2029", c) }

// trimBlanks removes leading space and comments, but stays on the line.
func trimBlanks(text string) string {
	for found := true; found; {
		text, found = sqltext.CutComment(strings.TrimLeftFunc(text, func(c rune) bool { return scalar.IsSpace(c) && !isLineBreak(c) }))
	}
	return text
}

// cutWord returns the next word on the line, in lower case.
func cutWord(text string) (word, rest string) {
	text = trimBlanks(text)
	rest = strings.TrimLeftFunc(text, func(c rune) bool { return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) })
	return strings.ToLower(text[:len(text)-len(rest)]), rest
}

// acceptWords takes all the words or none. They must be on this line, as the next may start with a column named "comment".
func (p *parser) acceptWords(words ...string) bool {
	rest := p.rest
	for _, want := range words {
		var word string
		word, rest = cutWord(rest)
		if word != want {
			return false
		}
	}
	p.rest = rest
	return true
}

// otherSyntax matches the starts of schemas that other tools print.
var otherSyntax = regexp.MustCompile(`^(?:\[?\s*\{\s*"|root\s+\|--|StructType\(|message \S+ \{|(?i:create\s+(?:\w+\s+){0,3}table\s[^:,]*\())`)

// columns reads the fields of the schema, which may be in parentheses as in CREATE TABLE, or in a struct.
func (p *parser) columns() []vector.Field {
	p.skipSpace()
	word, rest := cutWord(p.rest)
	switch head, hasColon := cutHead(p.rest); {
	case otherSyntax.MatchString(p.rest):
		p.fail(p.rest, `give only the names and types of the columns, as in "id: int64" or "id BIGINT"`)
		return nil
	case word == "struct" && strings.HasPrefix(trimBlanks(rest), "<"):
		return p.dataType().Fields
	case strings.HasPrefix(head, "(") && (!hasColon || !strings.Contains(head, ")")):
		p.expect("(")
		defer p.expect(")")
	}
	return p.fields()
}

// closers end a list of fields.
const closers = ">);"

// fields reads up to a closing bracket or the end of the text.
func (p *parser) fields() (fields []vector.Field) {
	p.skipSpace()
	for p.rest != "" && !strings.Contains(closers, p.rest[:1]) {
		fields = append(fields, p.field(p.name()))
		next, size := utf8.DecodeRuneInString(trimBlanks(p.rest))
		if !p.accept(",") && size > 0 && !strings.ContainsRune(closers, next) && !isLineBreak(next) {
			p.expected("a comma or a new line")
		}
		p.skipSpace()
	}
	return fields
}

// field reads a type and what may follow it.
func (p *parser) field(name string) vector.Field {
	field := vector.Field{Name: name, Type: p.dataType(), Nullable: true}
	for {
		switch {
		case p.acceptWords("not", "null"):
			field.Nullable = false
		case p.acceptWords("null"):
			field.Nullable = true
		case p.acceptWords("comment"):
			p.skipComment()
		default:
			return field
		}
	}
}

// commentText matches a Spark string literal, in which a backslash escapes a quote.
var commentText = regexp.MustCompile(`(?s)^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")+`)

func (p *parser) skipComment() {
	p.skipSpace()
	text := commentText.FindString(p.rest)
	if text == "" {
		p.expected("a comment in quotes")
	}
	p.rest = p.rest[len(text):]
}

// name reads a field's name, and the colon after it if there is one.
func (p *parser) name() string {
	if strings.ContainsAny(p.rest[:1], "`\"'") {
		name := p.quoted()
		p.accept(":")
		return name
	}
	if c, _ := utf8.DecodeRuneInString(p.rest); strings.ContainsRune("“”‘’", c) {
		p.fail(p.rest, "unexpected %c: put a name in `backquotes` or plain \"double quotes\"", c)
		return ""
	}
	head, hasColon := cutHead(p.rest)
	if mark := foreignMark.FindString(strings.Map(plainSpace, head)); mark != "" {
		p.fail(p.rest, "unexpected %q: a comment starts with -- or is within /* */, a list has no bullets, and a name with such a sign goes in `backquotes`", strings.TrimSpace(mark))
		return ""
	}
	if !hasColon || isInsideDDL(head) {
		head = head[:indexOrEnd(head, scalar.IsSpace)]
	}
	if head == "" {
		p.expected("a name")
		return ""
	}
	p.rest = p.rest[len(head):]
	p.accept(":")
	return strings.Map(plainSpace, scalar.Trim(head))
}

// foreignMark matches bullets, and the comments of other languages. As a part of a name, they would make it match no column.
var foreignMark = regexp.MustCompile(`^(?:[-*•#] |//|/\*)`)

// cutHead returns the text up to the first colon, comma, line break or comment, and whether a colon ends it.
func cutHead(text string) (head string, hasColon bool) {
	afterSpace := false
	for i, c := range text {
		switch {
		case c == ':' || c == ',' || isLineBreak(c):
			return text[:i], c == ':'
		case afterSpace && (strings.HasPrefix(text[i:], "--") || strings.HasPrefix(text[i:], "/*")):
			return text[:i], false
		}
		afterSpace = scalar.IsSpace(c)
	}
	return text, false
}

func plainSpace(c rune) rune {
	if scalar.IsSpace(c) {
		return ' '
	}
	return c
}

func indexOrEnd(text string, stop func(rune) bool) int {
	if i := strings.IndexFunc(text, stop); i >= 0 {
		return i
	}
	return len(text)
}

var openComment = regexp.MustCompile(`(?i)\bcomment\s*['"]`)

// isInsideDDL reports whether a colon after head belongs to the type or the comment of a field in DDL.
// It does in "s STRUCT<a: INT>", and does not in "start time (s): int64".
func isInsideDDL(head string) bool {
	word, rest := cutWord(head[indexOrEnd(head, scalar.IsSpace):])
	rest = trimBlanks(rest)
	return isTypeName(word) && (strings.HasPrefix(rest, "<") || strings.Contains(rest, "# ") || strings.Contains(rest, "// ") || strings.Contains(head, "-- ") ||
		strings.HasPrefix(rest, "(") && !strings.Contains(rest, ")") || openComment.MatchString(rest))
}

// quoted reads a Go string literal, or else an SQL one, in which a quote is doubled.
func (p *parser) quoted() string {
	if literal, err := strconv.QuotedPrefix(p.rest); err == nil && p.rest[0] == '"' && !strings.HasPrefix(p.rest[len(literal):], `"`) {
		p.rest = p.rest[len(literal):]
		text, _ := strconv.Unquote(literal) // QuotedPrefix has checked it
		return text
	}
	text, rest, closed := colpath.CutQuoted(p.rest)
	if !closed {
		p.fail(p.rest, "the %c is never closed", p.rest[0])
	}
	p.rest = rest
	return text
}

// arguments reads what is in the parentheses after a type's name, if it has any.
func (p *parser) arguments() (arguments []string) {
	if !strings.HasPrefix(trimBlanks(p.rest), "(") {
		return nil
	}
	p.expect("(")
	for more := true; more; more = p.accept(",") {
		p.skipSpace()
		if p.rest != "" && strings.ContainsAny(p.rest[:1], `"'`) {
			arguments = append(arguments, p.quoted())
			continue
		}
		end := indexOrEnd(p.rest, func(c rune) bool { return c == ',' || c == ')' || isLineBreak(c) })
		arguments, p.rest = append(arguments, scalar.Trim(p.rest[:end])), p.rest[end:]
	}
	p.expect(")")
	return arguments
}
