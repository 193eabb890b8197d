package render

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// CSVOptions say how to print text that is unsafe for a spreadsheet or a terminal.
type CSVOptions struct {
	// KeepFormulas leaves out the apostrophe before text that a spreadsheet would run.
	KeepFormulas bool
	// EscapeControls prints control characters as escapes, for a terminal.
	EscapeControls bool
}

// NewCSV returns a writer of CSV with a header. A value has its JSON form
// without the quotes, a string is itself, and a null is empty.
func NewCSV(w io.Writer, schema *vector.Schema, opts CSVOptions) *Lines {
	l := &Lines{out: jsonform.Output{W: w}, columns: make([]*column, len(schema.Fields))}
	row := &csvRow{CSVOptions: opts, out: &l.out, cells: make([]cell, len(schema.Fields))}
	row.values.W, row.nested.W = &row.spilled, &row.stream
	row.stream.out = &l.out
	for i, field := range schema.Fields {
		row.cells[i] = row.newCell(field.Type)
		l.columns[i] = &row.cells[i].column
		if i > 0 {
			l.buf = append(l.buf, ',')
		}
		l.buf = row.appendText(l.buf, []byte(field.Name), true)
	}
	l.buf, l.ending, l.appendCell = append(l.buf, '\n'), newLiteral("\n"), row.appendCell
	l.newHeaderless = func(w io.Writer) *Lines {
		other := NewCSV(w, schema, opts)
		other.buf = other.buf[:0]
		return other
	}
	return l
}

type cellForm uint8

const (
	plainCell  cellForm = iota // a number, a date or the like, which needs no quotes
	stringCell                 // printed as it is
	base64Cell                 // may start with a plus, but has no way to call a function
	jsonCell                   // a nested value
)

type cell struct {
	column
	form cellForm
	text *byteArrays // the encoder of a stringCell
}

func (r *csvRow) newCell(t vector.Type) cell {
	switch out := &r.values; {
	case t.Kind == vector.KindString:
		text := new(byteArrays)
		return cell{column: column{values: text}, form: stringCell, text: text}
	case t.Kind == vector.KindBinary || t.Kind == vector.KindFixedBinary:
		return cell{column: newColumn(out, t), form: base64Cell}
	case t.Kind == vector.KindBool || t.Width() > 0 && t.Kind != vector.KindInterval:
		return cell{column: newColumn(out, t), form: plainCell}
	default:
		return cell{column: newColumn(&r.nested, t), form: jsonCell}
	}
}

type csvRow struct {
	CSVOptions
	out   *jsonform.Output
	cells []cell

	// A binary value is buffered whole, since any part of it may decide whether its field needs quotes.
	values  jsonform.Output
	spilled bytes.Buffer
	value   []byte

	// A nested value's text can be far larger than its batch, so a long one is always quoted, and streamed.
	nested jsonform.Output
	stream quotedStream
}

// A quotedStream appends what it is given to a line, as one quoted field.
type quotedStream struct {
	out    *jsonform.Output
	line   []byte
	isOpen bool
}

func (s *quotedStream) Write(text []byte) (int, error) {
	if !s.isOpen {
		s.line, s.isOpen = append(s.line, '"'), true
	}
	s.line = s.out.Spill(appendDoublingQuotes(s.line, text))
	return len(text), s.out.Err
}

func (r *csvRow) appendCell(buf []byte, i, column int) []byte {
	if column > 0 {
		buf = append(buf, ',')
	}
	c := &r.cells[column]
	if !c.isPlain {
		if c.isNull(i) {
			return r.appendNull(buf)
		}
		if c.indices != nil {
			i = int(c.indices[i])
		}
	}
	switch c.form {
	case plainCell:
		start := len(buf)
		buf = c.values.append(buf, i)
		if buf[start] == '"' {
			buf = append(buf[:start], buf[start+1:len(buf)-1]...)
		}
		return buf
	case stringCell:
		return r.out.Spill(r.appendText(buf, c.text.values.Bytes(i), true))
	default:
		return r.out.Spill(r.appendEncoded(buf, c, i))
	}
}

func (r *csvRow) appendNull(buf []byte) []byte {
	if len(r.cells) == 1 {
		return append(buf, `""`...) // CSV readers skip an empty line
	}
	return buf
}

// appendEncoded prints a binary or a nested value.
func (r *csvRow) appendEncoded(buf []byte, c *cell, i int) []byte {
	r.spilled.Reset()
	r.stream.line, r.stream.isOpen = buf, false
	r.value = c.values.append(r.value[:0], i)
	if r.stream.isOpen {
		return append(appendDoublingQuotes(r.stream.line, r.value), '"')
	}
	value := r.value
	if r.spilled.Len() > 0 {
		r.spilled.Write(value)
		value = r.spilled.Bytes()
	}
	if c.form == base64Cell {
		value = value[1 : len(value)-1]
	}
	return r.appendText(buf, value, false)
}

// needsQuotes marks the separators of every locale, since a spreadsheet that cut a
// field at a semicolon would run the rest of it.
var needsQuotes = [256]bool{',': true, ';': true, '\t': true, '"': true, '\n': true, '\r': true}

// mayStartSpecial marks the printable ASCII that, as a first byte, may call for quotes or the formula guard.
var mayStartSpecial = [256]bool{' ': true, '=': true, '+': true, '-': true, '@': true}

func (r *csvRow) appendText(buf, text []byte, guard bool) []byte {
	if len(text) > 0 && !mayStartSpecial[text[0]] && text[len(text)-1] != ' ' && jsonform.PlainInCSV(text) == len(text) {
		return append(buf, text...)
	}
	guard = guard && !r.KeepFormulas && isFormula(text)
	if !utf8.Valid(text) {
		text = []byte(string(bytes.Runes(text)))
	}
	if r.EscapeControls && bytes.ContainsFunc(text, jsonform.IsControl) {
		text = []byte(Printable(string(text)))
	}
	quoted := len(text) == 0 || text[0] == ' ' || text[len(text)-1] == ' '
	quoted = quoted || slices.ContainsFunc(text, func(c byte) bool { return needsQuotes[c] })
	if quoted {
		buf = append(buf, '"')
	}
	if guard {
		buf = append(buf, '\'')
	}
	if !quoted {
		return append(buf, text...)
	}
	return append(appendDoublingQuotes(buf, text), '"')
}

func appendDoublingQuotes(buf, text []byte) []byte {
	for {
		end := bytes.IndexByte(text, '"') + 1
		if end == 0 {
			return append(buf, text...)
		}
		buf, text = append(append(buf, text[:end]...), '"'), text[end:]
	}
}

// isFormula reports whether a spreadsheet may run text as a formula (CSV injection).
// Some spreadsheets trim it first, and some accept full-width signs.
func isFormula(text []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeft(text, " "))
	return strings.ContainsRune("=+-@\t\r\n＝＋－＠", first) && !isSignedNumber(text)
}

func isSignedNumber(text []byte) bool {
	n, ok := scalar.ParseNumber(mem.String(bytes.Trim(text, " ")))
	return ok && n.Sign != ""
}
