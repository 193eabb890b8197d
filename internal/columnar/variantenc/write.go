package variantenc

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// AppendPrimitive adds a value of a type with a fixed size. A decimal's payload follows its scale.
func AppendPrimitive(dst []byte, t Type, payload ...byte) []byte {
	return append(append(dst, byte(t)<<2), payload...)
}

// AppendBytes adds a String or a Binary.
func AppendBytes(dst []byte, t Type, content []byte) []byte {
	if t == String && len(content) < 1<<6 {
		return append(append(dst, byte(len(content))<<2|basicShortString), content...)
	}
	return append(binary.LittleEndian.AppendUint32(AppendPrimitive(dst, t), uint32(len(content))), content...)
}

// A Part is a field or an element that has been appended to a buffer.
type Part struct {
	ID    int // of a field's name
	Start int // in the buffer
}

// Enclose makes an Object or an Array of the parts, which fill buf from start on.
func Enclose(buf []byte, start int, t Type, parts []Part) []byte {
	size, countWidth, idWidth, flags := len(buf)-start, 1, 0, 0
	if len(parts) > math.MaxUint8 {
		countWidth, flags = 4, 1
	}
	basic, offsetWidth := basicArray, widthOf(size)
	if t == Object {
		ids := 0
		for _, part := range parts {
			ids |= part.ID
		}
		basic, idWidth = basicObject, widthOf(ids)
		flags = flags<<2 | (idWidth - 1)
	}
	headSize := 1 + countWidth + len(parts)*(idWidth+offsetWidth) + offsetWidth
	buf = slices.Grow(buf, headSize)[:len(buf)+headSize]
	copy(buf[start+headSize:], buf[start:])

	buf[start] = byte((flags<<2|(offsetWidth-1))<<2 | basic)
	head := appendNumber(buf[:start+1], len(parts), countWidth)
	for _, part := range parts {
		head = appendNumber(head, part.ID, idWidth)
	}
	for _, part := range parts {
		head = appendNumber(head, part.Start-start, offsetWidth)
	}
	appendNumber(head, size, offsetWidth)
	return buf
}

func widthOf(x int) int { return max(1, (bits.Len(uint(x))+7)/8) }

func appendNumber(dst []byte, x, width int) []byte {
	for range width {
		dst, x = append(dst, byte(x)), x>>8
	}
	return dst
}
