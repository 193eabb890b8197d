package codec

import "encoding/binary"

// A snappyWindow covers the longest copy, and one word more. Indexing an array needs no bounds checks.
type snappyWindow = [72]byte

func snappyWindowAt(b []byte, at int) *snappyWindow {
	const size = len(snappyWindow{})
	return (*snappyWindow)(b[at : at+size : at+size])
}

// snappyPortable is the portable twin of asm.Snappy. It stops at or past the end of either slice, or before an
// element that is invalid or a long literal. Each slice must have snappyOverrun bytes of spare capacity.
func snappyPortable(dst, src []byte, written, read int) (nowWritten, nowRead int) {
	for written < len(dst) && read < len(src) {
		in, out := snappyWindowAt(src, read), snappyWindowAt(dst, written)
		tag := int(in[0])
		length := tag>>2 + 1
		var offset, size int
		switch tag & 3 {
		case 0:
			if length > 60 {
				return written, read
			}
			copyShort(out[:], in[1:], length)
			written, read = written+length, read+1+length
			continue
		case 1:
			length, offset, size = tag>>2&7+4, tag>>5<<8|int(in[1]), 2
		case 2:
			offset, size = int(binary.LittleEndian.Uint16(in[1:])), 3
		default:
			offset, size = int(binary.LittleEndian.Uint32(in[1:])), 5
		}
		if uint(offset-1) >= uint(written) {
			break
		}
		switch from := snappyWindowAt(dst, written-offset); {
		case offset >= length:
			copyShort(out[:], from[:], length)
		case offset >= 8:
			for i := 0; i < length && i < 64; i += 8 {
				binary.LittleEndian.PutUint64(out[i:], binary.LittleEndian.Uint64(from[i:]))
			}
		default:
			pattern := binary.LittleEndian.Uint64(from[:]) & (1<<(8*offset&63) - 1) * snappyPatterns[offset&7].repeat
			for i := 0; i < length; i += snappyPatterns[offset&7].stride {
				binary.LittleEndian.PutUint64(out[i&63:], pattern)
			}
		}
		written, read = written+length, read+size
	}
	return written, read
}

// A snappyPattern serves the copies with one offset below 8.
type snappyPattern struct {
	repeat uint64 // the factor that repeats so many bytes across a word
	stride int    // the size of the whole repeats in that word
}

var snappyPatterns = func() (patterns [8]snappyPattern) {
	for offset := 1; offset < 8; offset++ {
		for at := 0; at < 8; at += offset {
			patterns[offset].repeat |= 1 << (8 * at)
		}
		patterns[offset].stride = 8 - 8%offset
	}
	return patterns
}()

// copyShort copies at least length bytes, of up to 64, in moves that the compiler inlines.
func copyShort(to, from []byte, length int) {
	*(*[16]byte)(to) = *(*[16]byte)(from)
	if length > 16 {
		*(*[16]byte)(to[16:]) = *(*[16]byte)(from[16:])
		*(*[16]byte)(to[32:]) = *(*[16]byte)(from[32:])
		*(*[16]byte)(to[48:]) = *(*[16]byte)(from[48:])
	}
}
