package arrow

import (
	"unicode/utf8"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// fillBinary always copies: Arrow wants the values back to back, and a page has lengths between them.
func fillBinary(c *converter, _ *mapping, s slots) (contents, error) {
	spans, source := plain[decode.Span](c, s), s.Bytes
	if s.Indexed {
		source = s.Dictionary.Bytes
	}
	offsetBuffer, offsets := c.offsets(s)
	size := sumLengths(offsets[1:], spans)
	if size > int64(c.maxBytes) {
		return contents{}, errTooLarge
	}
	buffer := c.buffer(int(size))
	kernel.Concatenate(buffer.Bytes(), source, spans)
	return flat(offsetBuffer, buffer), nil
}

// sumLengths writes where each value ends, and returns the last end.
func sumLengths(ends []int32, spans []decode.Span) (size int64) {
	ends = ends[:len(spans)]
	for i, span := range spans {
		size += int64(span.Length)
		ends[i] = int32(size)
	}
	return size
}

// fillStrings replaces each invalid byte, as Arrow's strings must be UTF-8.
func fillStrings(c *converter, m *mapping, s slots) (contents, error) {
	filled, err := fillBinary(c, m, s)
	if err != nil || c.opts.KeepInvalidUTF8 {
		return filled, err
	}
	offsets, bytes := mem.Cast[int32](filled.buffers[0].Bytes()), filled.buffers[1].Bytes()
	if isASCII(bytes) || kernel.ValidUTF8(bytes) && !cutsCharacter(bytes, offsets) {
		return filled, nil
	}
	var valid []byte
	start := int32(0)
	for i, end := range offsets[1:] {
		valid = appendValid(valid, bytes[start:end])
		if len(valid) > c.maxBytes {
			return contents{}, errTooLarge
		}
		start, offsets[i+1] = end, int32(len(valid))
	}
	filled.buffers[1] = c.buffer(len(valid))
	copy(filled.buffers[1].Bytes(), valid)
	return filled, nil
}

func isASCII(text []byte) bool {
	words := mem.Cast[[4]uint64](text)
	for i := range words {
		if w := &words[i]; (w[0]|w[1]|w[2]|w[3])&0x8080808080808080 != 0 {
			return false
		}
	}
	for _, b := range text[32*len(words):] {
		if b >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// cutsCharacter reports whether a value starts inside a character.
func cutsCharacter(text []byte, offsets []int32) bool {
	for _, offset := range offsets {
		if int(offset) < len(text) && !utf8.RuneStart(text[offset]) {
			return true
		}
	}
	return false
}

func appendValid(dst, text []byte) []byte {
	for _, r := range mem.String(text) {
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}
