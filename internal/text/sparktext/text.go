package sparktext

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/text/render"
)

const ellipsis = "..."

// A text gathers escaped characters, and cuts them to a limit. Like Java, it
// counts in UTF-16 units.
type text struct {
	units []uint16
	limit int // none unless positive
}

// isFull reports whether the text will be cut, so that nothing more can change it.
func (t *text) isFull() bool { return t.limit > 0 && len(t.units) > t.limit }

func (t *text) write(s string) { t.writeBytes([]byte(s)) }

// writeBytes appends UTF-8, and replaces invalid bytes.
func (t *text) writeBytes(b []byte) {
	for len(b) > 0 && !t.isFull() {
		r, size := utf8.DecodeRune(b)
		// Java replaces the start of an unfinished character as a whole.
		for r == utf8.RuneError && size < len(b) && !utf8.FullRune(b[:size+1]) {
			size++
		}
		b = b[size:]
		if jsonform.IsControl(r) {
			t.write(render.Printable(string(r)))
		} else {
			t.units = utf16.AppendRune(t.units, r)
		}
	}
}

func (t *text) String() string {
	if !t.isFull() {
		return string(utf16.Decode(t.units))
	}
	keep, dots := t.limit, ""
	if keep > len(ellipsis) {
		keep, dots = keep-len(ellipsis), ellipsis
	}
	kept := utf16.Decode(t.units[:keep])
	if last := &kept[len(kept)-1]; *last == utf8.RuneError && utf16.IsSurrogate(rune(t.units[keep-1])) {
		*last = '?' // as Java prints half of a pair
	}
	return string(kept) + dots
}

// abbreviate escapes s and cuts it to limit, if that is positive.
func abbreviate(s string, limit int) string {
	t := text{limit: limit}
	t.write(s)
	return t.String()
}

func escape(s string) string { return abbreviate(s, 0) }

// fullWidth holds the characters that Spark takes to fill two columns of a terminal.
var fullWidth = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1100, Hi: 0x115F, Stride: 1},
	{Lo: 0x2E80, Hi: 0xA4CF, Stride: 1},
	{Lo: 0xAC00, Hi: 0xD7A3, Stride: 1},
	{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	{Lo: 0xFE10, Hi: 0xFE19, Stride: 1},
	{Lo: 0xFE30, Hi: 0xFE6F, Stride: 1},
	{Lo: 0xFF00, Hi: 0xFF60, Stride: 1},
	{Lo: 0xFFE0, Hi: 0xFFE6, Stride: 1},
}}

func displayWidth(s string) (width int) {
	for _, r := range s {
		width += utf16.RuneLen(r)
		if unicode.Is(fullWidth, r) {
			width++
		}
	}
	return width
}

func bracket(items []string, separator string) string {
	return "[" + strings.Join(items, separator) + "]"
}
