package decode

import (
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// ALP decodes floats that are stored as scaled integers, in vectors of 8 to 32,768:
//
//	header   mode, integer encoding, log2 of the vector size, number of values
//	offsets  where each vector starts, counted from the first offset
//	vector   exponent, factor, number of exceptions, frame, bit width,
//	         packed numbers, the positions of the exceptions, their values
//
// A value is (number + frame) × 10^factor × 10^-exponent, rounded after each step.
// One that this would not give back exactly, such as a NaN, is an exception.
//
// A mode that the specification has yet to define is an error that matches [ErrUnsupported].
type ALP[T float32 | float64] struct {
	body    []byte // from the offsets on
	logSize int
	count   int
	pos     int // values read
}

// An alpVector is a vector whose header has been checked.
type alpVector[T float32 | float64] struct {
	size     int
	frame    int64
	bitWidth int
	up, down T

	packed, positions, exceptions []byte
}

const (
	alpHeaderSize                = 7
	alpMinLogSize, alpMaxLogSize = 3, 15
	alpGroup                     = 8 // the fewest values that fill whole bytes at any bit width
)

// alpPower returns 10^n and 10^-n. The specification wants each rounded once, from its decimal form.
func alpPower[T float32 | float64](n int) (up, down T) {
	return [...]T{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}[n],
		[...]T{1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17, 1e-18}[n]
}

// Reset starts on src and checks its header. An empty src holds no values.
func (d *ALP[T]) Reset(src []byte) error {
	*d = ALP[T]{}
	if len(src) == 0 {
		return nil
	}
	if len(src) < alpHeaderSize {
		return errs.Corrupt("ALP data ends early, inside its header")
	}
	logSize, count, body := int(src[2]), int64(binary.LittleEndian.Uint32(src[3:])), src[alpHeaderSize:]
	switch {
	case src[0] != 0 || src[1] != 0:
		return errs.Unsupported("unsupported ALP mode %d with integer encoding %d", src[0], src[1])
	case logSize < alpMinLogSize || logSize > alpMaxLogSize:
		return errs.Corrupt("ALP header states vectors of 2^%d values", logSize)
	case count > math.MaxInt32:
		return errs.Corrupt("ALP header states %d values, more than a page can hold", count)
	}
	switch offsetsSize := (count + 1<<logSize - 1) >> logSize * 4; {
	case offsetsSize > int64(len(body)):
		return errs.Corrupt("ALP data ends early, inside the offsets for %d values", count)
	case count > 0 && int64(binary.LittleEndian.Uint32(body)) != offsetsSize:
		return errs.Corrupt("ALP vector 0 does not follow the offsets for %d values", count)
	}
	*d = ALP[T]{body: body, logSize: logSize, count: int(count)}
	return nil
}

// Read fills dst with the next len(dst) values.
func (d *ALP[T]) Read(dst []T) error {
	pos := d.pos
	if err := d.Skip(len(dst)); err != nil {
		return err
	}
	for len(dst) > 0 {
		var v alpVector[T]
		if err := d.loadVector(&v, pos>>d.logSize); err != nil {
			return err
		}
		first := pos & (1<<d.logSize - 1)
		n := min(len(dst), v.size-first)
		v.read(dst[:n], first)
		if err := v.patch(dst[:n], first); err != nil {
			return err
		}
		dst, pos = dst[n:], pos+n
	}
	return nil
}

// Skip passes over the next n values, without looking at them.
func (d *ALP[T]) Skip(n int) error {
	if left := d.count - d.pos; uint(n) > uint(left) {
		return errs.Corrupt("ALP data ends early: %d values left, %d wanted", left, n)
	}
	d.pos += n
	return nil
}

func (d *ALP[T]) loadVector(v *alpVector[T], index int) error {
	width, maxExponent := mem.SizeOf[T](), 18
	if width == 4 {
		maxExponent = 10
	}
	start, headerSize := int64(binary.LittleEndian.Uint32(d.body[4*index:])), 4+width+1
	if start > int64(len(d.body)-headerSize) {
		return errs.Corrupt("ALP data ends early, before vector %d", index)
	}
	header, data := d.body[start:], d.body[int(start)+headerSize:]
	exponent, factor, numExceptions := int(header[0]), int(header[1]), int(binary.LittleEndian.Uint16(header[2:]))
	left := d.count - index<<d.logSize
	v.size, v.frame, v.bitWidth = min(left, 1<<d.logSize), int64(packedWord(header[4:4+width])), int(header[4+width])

	positionsAt := (v.size*v.bitWidth + 7) / 8
	exceptionsAt := positionsAt + 2*numExceptions
	end := exceptionsAt + width*numExceptions
	switch {
	case exponent > maxExponent || factor > exponent:
		return errs.Corrupt("ALP vector %d has the exponent %d and the factor %d", index, exponent, factor)
	case v.bitWidth > 8*width:
		return errs.Corrupt("ALP vector %d has the bit width %d, which is over %d", index, v.bitWidth, 8*width)
	case numExceptions > v.size:
		return errs.Corrupt("ALP vector %d has %d exceptions among %d values", index, numExceptions, v.size)
	case end > len(data):
		return errs.Corrupt("ALP data ends early, inside vector %d", index)
	case left > v.size && start+int64(headerSize+end) != int64(binary.LittleEndian.Uint32(d.body[4*index+4:])):
		return errs.Corrupt("ALP vector %d does not end where the next one starts", index)
	}
	v.up, _ = alpPower[T](factor)
	_, v.down = alpPower[T](exponent)
	v.packed, v.positions, v.exceptions = data, data[positionsAt:exceptionsAt], data[exceptionsAt:end]
	return nil
}

// read fills dst with the values from first on, except for the exceptions.
func (v *alpVector[T]) read(dst []T, first int) {
	done := min(len(dst), -first&(alpGroup-1))
	v.readSingly(dst[:done], first)
	groups, packed := mem.Cast[[alpGroup]T](mem.Bytes(dst[done:])), v.packed[(first+done)/alpGroup*v.bitWidth:]
	n := v.readGroupsFast(groups, packed)
	if v.bitWidth <= 32 {
		v.readGroups(groups[n:], packed[n*v.bitWidth:])
		n = len(groups)
	}
	done += n * alpGroup
	v.readSingly(dst[done:], first+done)
}

// value scales a packed number. For a float, the sum wraps in 32 bits.
func (v *alpVector[T]) value(number uint64) T {
	sum := int64(number) + v.frame
	if mem.SizeOf[T]() == 4 {
		return T(int32(sum)) * v.up * v.down
	}
	return T(sum) * v.up * v.down
}

func (v *alpVector[T]) readSingly(dst []T, first int) {
	bitWidth := uint64(v.bitWidth)
	for i := range dst {
		dst[i] = v.value(wordAtBit(v.packed, uint64(first+i)*bitWidth) & (1<<bitWidth - 1))
	}
}

// readGroups decodes whole groups, at bit widths of up to 32.
func (v *alpVector[T]) readGroups(dst [][alpGroup]T, packed []byte) {
	var tile [16][alpGroup]uint32
	for len(dst) > 0 {
		n := min(len(dst), len(tile))
		unpackGroups(tile[:n], packed, v.bitWidth)
		values := mem.Cast[T](mem.Bytes(dst[:n]))
		for i, number := range mem.Cast[uint32](mem.Bytes(tile[:]))[:len(values)] {
			values[i] = v.value(uint64(number))
		}
		dst, packed = dst[n:], packed[n*v.bitWidth:]
	}
}

// patch puts the exceptions into dst, which holds the values from first on. It copies them as bits,
// to preserve NaN payloads.
func (v *alpVector[T]) patch(dst []T, first int) error {
	for i := range len(v.positions) / 2 {
		position := int(binary.LittleEndian.Uint16(v.positions[2*i:]))
		switch at := position - first; {
		case position >= v.size:
			return errs.Corrupt("an ALP exception has the position %d among %d values", position, v.size)
		case uint(at) >= uint(len(dst)):
		case mem.SizeOf[T]() == 4:
			binary.LittleEndian.PutUint32(mem.Bytes(dst[at:]), binary.LittleEndian.Uint32(v.exceptions[4*i:]))
		default:
			binary.LittleEndian.PutUint64(mem.Bytes(dst[at:]), binary.LittleEndian.Uint64(v.exceptions[8*i:]))
		}
	}
	return nil
}
