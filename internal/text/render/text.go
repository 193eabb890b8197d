package render

import (
	"slices"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// texts encodes strings.
type texts struct {
	byteArrays
	out *jsonform.Output
}

// unusualBytes is how many bytes take the slow path once the kernel stops at one
// that it cannot handle, as more such bytes are likely to follow.
const unusualBytes = 32

func (e *texts) append(buf []byte, i int) []byte {
	text := e.values.Bytes(i)
	if len(text) <= jsonform.ShortText {
		return e.out.AppendString(buf, text)
	}
	buf = append(buf, '"')
	for len(text) > 0 {
		piece := text[:min(len(text), jsonform.PieceSize)]
		buf = slices.Grow(buf, 2*len(piece))
		written, read := kernel.EscapeJSON(buf[len(buf):cap(buf)], piece)
		buf, text = buf[:len(buf)+written], text[read:]
		if read < len(piece) {
			buf, text = jsonform.AppendEscaped(buf, text, min(len(text), unusualBytes))
		}
		buf = e.out.Spill(buf)
	}
	return append(buf, '"')
}
