package kernel

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

var escapeLetters = [128]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// EscapeJSON copies src to dst with JSON string escapes. It stops at the first byte that is
// neither printable ASCII nor has a two-character escape. dst must have twice the length of src,
// and all of it may be overwritten.
func EscapeJSON(dst, src []byte) (written, read int) {
	dst = prefix(dst, 2*len(src))
	if cpu.AVX2 {
		written, read = asm.EscapeJSON(dst, src)
	}
	for ; read < len(src) && src[read] <= '~'; read++ {
		switch c := src[read]; {
		case escapeLetters[c] != 0:
			dst[written], dst[written+1] = '\\', escapeLetters[c]
			written += 2
		case c < ' ':
			return written, read
		default:
			dst[written] = c
			written++
		}
	}
	return written, read
}
