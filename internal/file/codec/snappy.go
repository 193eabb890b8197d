package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/file/format"
)

// A Snappy block is the size of its output as a varint, and then elements. The
// low two bits of an element's first byte, its tag, give its kind:
//
//	llllll00 bytes      a literal of l+1 bytes; for l of 60 to 63, the next l-59 bytes hold l
//	ooolll01 oooooooo   a copy of l+4 bytes from o bytes back in the output
//	llllll10 o o        a copy of l+1 bytes, with a little-endian offset
//	llllll11 o o o o    the same, with a longer one
//
// A copy may overlap its source, which then repeats: 07 04 'a' 'b' 05 02 is "abababa".

const (
	snappyOverrun   = 128     // bytes that a kernel may touch past the end of a slice
	snappyCallBytes = 1 << 20 // bytes of output in one call, since assembly is not preempted
)

var (
	errSnappySize = errors.New("the block does not start with its size")
	errSnappyCut  = errors.New("the input ends inside an element")
)

// decompressSnappy lets a kernel go as far as is safe, which with spare capacity is to the end. Wherever it
// stops short, snappyElement decodes one element exactly or says what is wrong with it. The decoder of S2, a
// superset of Snappy, is no substitute: it gives damaged blocks a meaning.
func decompressSnappy(dst, src []byte) (int, error) {
	size, read := binary.Uvarint(src)
	if read <= 0 || read > binary.MaxVarintLen32 || size > math.MaxInt32 {
		return 0, errSnappySize
	}
	if int(size) != len(dst) {
		return int(size), nil
	}
	var err error
	written := 0
	dstEnd, srcEnd := min(len(dst), cap(dst)-snappyOverrun), min(len(src), cap(src)-snappyOverrun)
	for read < len(src) && written <= len(dst) && err == nil {
		if written < dstEnd && read < srcEnd {
			written, read = snappyKernel(dst[:min(dstEnd, written+snappyCallBytes)], src[:srcEnd], written, read)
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
	return len(dst), err
}

func snappyKernel(dst, src []byte, written, read int) (nowWritten, nowRead int) {
	if cpu.AVX2 {
		return asm.Snappy(dst, src, written, read)
	}
	return snappyPortable(dst, src, written, read)
}

// snappyElement decodes the element at src[read:] to dst[written:].
func snappyElement(dst, src []byte, written, read int) (nowWritten, nowRead int, err error) {
	tag, rest := int(src[read]), src[read+1:]
	kind, length := tag&3, tag>>2+1
	fieldSize := [...]int{max(0, length-60), 1, 2, 4}[kind]
	if fieldSize > len(rest) {
		return 0, 0, errSnappyCut
	}
	var stored uint32
	for i, b := range rest[:fieldSize] {
		stored |= uint32(b) << (8 * i)
	}
	field := int(min(stored, math.MaxInt32-1)) // beyond any page, and within a 32-bit int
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

// Verbatim returns the size bytes that src decompresses to if src contains them unchanged, and else nil.
// That is so for a Snappy block of one literal, which encoders write for an incompressible page of up to
// 64 KiB, such as one of dictionary indices.
func Verbatim(c format.Codec, src []byte, size int) []byte {
	if c != format.Snappy || size <= 0 || size >= len(src) {
		return nil
	}
	head := binary.AppendUvarint(make([]byte, 0, 16), uint64(size))
	switch stated := size - 1; {
	case stated < 60:
		head = append(head, byte(stated)<<2)
	case stated < 1<<8:
		head = append(head, 60<<2, byte(stated))
	case stated < 1<<16:
		head = append(head, 61<<2, byte(stated), byte(stated>>8))
	default:
		return nil
	}
	if string(src[:len(src)-size]) != string(head) {
		return nil
	}
	return src[len(head):]
}
