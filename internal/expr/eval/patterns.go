package eval

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// lowered holds scratch columns for ILIKE, since a matcher has no state.
var lowered = sync.Pool{New: func() any { return &column.Data{Layout: column.Spans, Width: column.SpanWidth} }}

// iLikeMatcher runs LIKE on a copy of the values in lower case.
func iLikeMatcher(text string) matcher {
	like := parsePattern(string(appendLower(nil, []byte(text)))).matcher()
	return func(dst []uint64, d *column.Data) error {
		lower := lowered.Get().(*column.Data)
		defer lowered.Put(lower)
		lower.Len, lower.Values, lower.Bytes = d.Len, mem.Resized(lower.Values, d.Len*column.SpanWidth), lower.Bytes[:0]
		bytes, spans := lower.Bytes, lower.Spans()
		for i, span := range d.Spans() {
			start := len(bytes)
			bytes = appendLower(bytes, d.Bytes[span.Offset:span.Offset+span.Length])
			spans[i] = decode.Span{Offset: uint32(start), Length: uint32(len(bytes) - start)}
		}
		lower.Bytes = bytes
		return like(dst, lower)
	}
}

// appendLower converts ASCII eight bytes at a time. It may read all of text's capacity.
func appendLower(dst, text []byte) []byte {
	const ones = 0x0101010101010101
	padded := (len(text) + 7) &^ 7
	if padded > cap(text) {
		return appendLowerRunes(dst, text)
	}
	dst = slices.Grow(dst, padded)
	in, out := text[:padded], dst[len(dst):][:padded]
	for i := 0; i < len(text); i += 8 {
		word := binary.LittleEndian.Uint64(in[i:])
		if left := len(text) - i; left < 8 {
			word &= 1<<(8*left) - 1
		}
		if word&(0x80*ones) != 0 {
			return appendLowerRunes(dst[:len(dst)+i], text[i:])
		}
		isUpper := (word + (0x80-'A')*ones) &^ (word + (0x7F-'Z')*ones) & (0x80 * ones)
		binary.LittleEndian.PutUint64(out[i:], word|isUpper>>2)
	}
	return dst[:len(dst)+len(text)]
}

// appendLowerRunes keeps bytes that are not UTF-8. Σ has two lower cases, which become one.
func appendLowerRunes(dst, text []byte) []byte {
	for len(text) > 0 {
		switch c, size := utf8.DecodeRune(text); c {
		case utf8.RuneError:
			dst, text = append(dst, text[:size]...), text[size:]
		case 'ς':
			dst, text = append(dst, "σ"...), text[size:]
		default:
			dst, text = utf8.AppendRune(dst, unicode.ToLower(c)), text[size:]
		}
	}
	return dst
}

// rLikeMatcher searches all the values at once for a literal that every match contains, and tries the expression on those that hold it.
func rLikeMatcher(text string) (matcher, error) {
	expression, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	parsed, _ := syntax.Parse(text, syntax.Perl) // as Compile has
	literal := requiredLiteral(parsed)
	var n *kernel.Needle
	if literal != "" {
		n = kernel.NewNeedle(literal)
	}
	match := func(value string) bool { return strings.Contains(value, literal) && expression.MatchString(value) }
	return func(dst []uint64, d *column.Data) error {
		if searched := n != nil && markContaining(dst, d, n); searched {
			keepPassing(dst, d, expression.MatchString)
		} else {
			matchTexts(dst, d, match)
		}
		return nil
	}, nil
}

// requiredLiteral returns a long text that every match contains, or "".
func requiredLiteral(e *syntax.Regexp) (longest string) {
	switch {
	case e.Op == syntax.OpLiteral && e.Flags&syntax.FoldCase == 0:
		if literal := string(e.Rune); !strings.ContainsRune(literal, utf8.RuneError) { // which also matches bad bytes
			return literal
		}
	case e.Op == syntax.OpConcat, e.Op == syntax.OpCapture, e.Op == syntax.OpPlus, e.Op == syntax.OpRepeat && e.Min > 0:
		for _, part := range e.Sub {
			if literal := requiredLiteral(part); len(literal) > len(longest) {
				longest = literal
			}
		}
	}
	return longest
}
