package jsonform

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"unicode"
	"unicode/utf8"
)

// PieceSize is how much of a long value is printed between two spills. It is
// a multiple of 3, so that base64 pads only the last piece.
const PieceSize = 3 << 12

// ShortText is the longest string that is first checked for needing no escapes. If it needs some, it is scanned twice.
const ShortText = 128

// IsControl reports whether r can break a line, reorder it, or drive a terminal.
func IsControl(r rune) bool {
	// The cheap range check saves three table searches for the letters of most scripts.
	return unicode.IsControl(r) || (r == '\u061c' || r>>8 == 0x20) && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Quote returns text as a JSON string.
func Quote(text string) string {
	buf, _ := AppendEscaped([]byte{'"'}, []byte(text), len(text))
	return string(append(buf, '"'))
}

// AppendString prints text as a JSON string.
func (o *Output) AppendString(buf, text []byte) []byte {
	buf = append(buf, '"')
	if len(text) <= ShortText && plainInJSON(text) == len(text) {
		return append(append(buf, text...), '"')
	}
	for len(text) > 0 {
		buf, text = AppendEscaped(buf, text, min(len(text), PieceSize))
		buf = o.Spill(buf)
	}
	return append(buf, '"')
}

// AppendEscaped prints the characters that start in text[:n], and returns the rest of text.
// It also escapes the controls that JSON allows but terminals obey.
func AppendEscaped(buf, text []byte, n int) (_, rest []byte) {
	start, i := 0, 0
	for i < n {
		if text[i] < utf8.RuneSelf {
			i += plainInJSON(text[i:n])
			if i == n {
				break
			}
		}
		r, size := utf8.DecodeRune(text[i:])
		if size == 1 || IsControl(r) {
			buf = AppendEscape(append(buf, text[start:i]...), r)
			start = i + size
		}
		i += size
	}
	return append(buf, text[start:i]...), text[i:]
}

// AppendEscape prints the JSON escape of r, or U+FFFD for an invalid byte.
func AppendEscape(buf []byte, r rune) []byte {
	switch r {
	case utf8.RuneError:
		return utf8.AppendRune(buf, r)
	case '"', '\\':
		return append(buf, '\\', byte(r))
	case '\n':
		return append(buf, `\n`...)
	case '\r':
		return append(buf, `\r`...)
	case '\t':
		return append(buf, `\t`...)
	default:
		return hex.AppendEncode(append(buf, `\u`...), []byte{byte(r >> 8), byte(r)})
	}
}

// AppendBase64 prints bytes as a JSON string.
func (o *Output) AppendBase64(buf, value []byte) []byte {
	buf = append(buf, '"')
	for piece := range slices.Chunk(value, PieceSize) {
		buf = o.Spill(base64.StdEncoding.AppendEncode(buf, piece))
	}
	return append(buf, '"')
}

// AppendUUID prints 16 bytes with hyphens.
func AppendUUID(buf, id []byte) []byte {
	buf = hex.AppendEncode(append(buf, '"'), id[:4])
	for _, group := range [...][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		buf = hex.AppendEncode(append(buf, '-'), group)
	}
	return append(buf, '"')
}
