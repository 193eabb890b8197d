package codec

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

const (
	snappyOverrun   = 128     // bytes that the assembly may touch past the end of a slice
	snappyCallBytes = 1 << 20 // bytes of output in one call, since assembly is not preempted
)

var errSnappyCut = errors.New("the input ends inside an element")

// snappyFast decodes a block whose stated size is that of dst. The assembly goes
// as far as is safe, which with spare capacity is to the end. Wherever it stops
// short, snappyElement decodes one element exactly or says what is wrong with it.
func snappyFast(dst, src []byte) (done bool, err error) {
	if !cpu.AVX2 {
		return false, nil
	}
	_, read := binary.Uvarint(src)
	written := 0
	dstEnd, srcEnd := min(len(dst), cap(dst)-snappyOverrun), min(len(src), cap(src)-snappyOverrun)
	for read < len(src) && written <= len(dst) && err == nil {
		if written < dstEnd && read < srcEnd {
			written, read = asm.Snappy(dst[:min(dstEnd, written+snappyCallBytes)], src[:srcEnd], written, read)
		}
		if read < len(src) && written <= len(dst) {
			written, read, err = snappyElement(dst, src, written, read)
		}
	}
	switch {
	case err != nil:
	case read > len(src):
		err = errSnappyCut
	case written > len(dst):
		err = errTooLong
	case written < len(dst):
		err = fmt.Errorf("the input ends after %d of %d bytes", written, len(dst))
	}
	return true, err
}

// snappyElement decodes the element at src[read:] to dst[written:].
func snappyElement(dst, src []byte, written, read int) (nowWritten, nowRead int, err error) {
	tag, rest := int(src[read]), src[read+1:]
	kind, length := tag&3, tag>>2+1
	fieldSize := [...]int{max(0, length-60), 1, 2, 4}[kind]
	if fieldSize > len(rest) {
		return 0, 0, errSnappyCut
	}
	field := 0
	for i, b := range rest[:fieldSize] {
		field |= int(b) << (8 * i)
	}
	read += 1 + fieldSize
	switch {
	case kind == 0 && fieldSize > 0:
		length = field + 1
	case kind == 1:
		length, field = tag>>2&7+4, tag>>5<<8|field
	}

	switch {
	case length > len(dst)-written:
		return 0, 0, errTooLong
	case kind == 0 && length > len(src)-read:
		return 0, 0, errSnappyCut
	case kind == 0:
		return written + copy(dst[written:], src[read:read+length]), read + length, nil
	case field == 0 || field > written:
		return 0, 0, fmt.Errorf("a copy from %d bytes back, at byte %d of the output", field, written)
	}
	for i := written; i < written+length; i++ {
		dst[i] = dst[i-field]
	}
	return written + length, read, nil
}
