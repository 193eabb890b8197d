package variantenc

import "encoding/binary"

// A Type is a primitive type, with the specification's number, or one of the two containers.
type Type uint8

// The types.
const (
	Null Type = iota
	True
	False
	Int8
	Int16
	Int32
	Int64
	Double
	Decimal4
	Decimal8
	Decimal16
	Date
	Timestamp
	TimestampNTZ
	Float
	Binary
	String
	Time
	TimestampNanos
	TimestampNTZNanos
	UUID

	Object Type = 64 + iota // past the six bits of a primitive's number
	Array
)

// The basic types.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

const lengthSize = 4

// fixedSizes holds the bytes that follow a primitive's first. Those of a string or binary are its length.
var fixedSizes = [...]int{
	Int8: 1, Int16: 2, Int32: 4, Int64: 8, Double: 8, Decimal4: 5, Decimal8: 9, Decimal16: 17, Date: 4, Timestamp: 8,
	TimestampNTZ: 8, Float: 4, Binary: lengthSize, String: lengthSize, Time: 8, TimestampNanos: 8, TimestampNTZNanos: 8, UUID: 16,
}

// A Value starts with an encoded value, which other bytes may follow.
type Value []byte

// Type returns String for a short string too.
func (v Value) Type() Type {
	return [...]Type{basicPrimitive: Type(v[0] >> 2), basicShortString: String, basicObject: Object, basicArray: Array}[v[0]&3]
}

// Exact returns the value without the bytes that follow it.
func (v Value) Exact() Value {
	size := v.size()
	return v[:size:size]
}

// size returns the encoded size, which exceeds len(v) if v is truncated. It is safe on unchecked bytes,
// except for an unknown primitive type.
func (v Value) size() int64 {
	switch t := v.Type(); {
	case v[0]&3 == basicShortString:
		return 1 + int64(v[0]>>2)
	case t == Object || t == Array:
		c, headSize := v.container()
		if headSize > int64(len(v)) {
			return headSize
		}
		return headSize + c.offsets.at(c.count)
	case (t == String || t == Binary) && len(v) > lengthSize:
		return 1 + lengthSize + int64(binary.LittleEndian.Uint32(v[1:]))
	default:
		return 1 + int64(fixedSizes[t])
	}
}

// Payload lends what a primitive holds: its bytes, less the header and any length.
func (v Value) Payload() []byte {
	if t := v.Type(); v[0]&3 == basicPrimitive && (t == String || t == Binary) {
		return v.Exact()[1+lengthSize:]
	}
	return v.Exact()[1:]
}

// Int returns the number in an integer, a date, a time or a timestamp, or the bits of a float.
func (v Value) Int() int64 { return signed(v[1:][:fixedSizes[v.Type()]]) }

// Decimal returns a decimal's unscaled value in two's complement, least significant word first.
func (v Value) Decimal() (unscaled [2]uint64, scale int) {
	digits := v.Payload()[1:]
	if len(digits) > 8 {
		return [2]uint64{uint64(signed(digits[:8])), uint64(signed(digits[8:]))}, int(v[1])
	}
	x := signed(digits)
	return [2]uint64{uint64(x), uint64(x >> 63)}, int(v[1])
}

func signed(b []byte) int64 {
	var word [8]byte
	copy(word[8-len(b):], b)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*len(b))
}

// A Container is the parts of an object or an array.
type Container struct {
	count        int
	ids, offsets numbers
	parts        []byte
}

// Container returns the parts of an object or an array.
func (v Value) Container() Container {
	c, _ := v.container()
	return c
}

// container parses the header of an object or an array, which takes headSize bytes. c is valid
// only if headSize <= len(v).
func (v Value) container() (c Container, headSize int64) {
	flags := v[0] >> 2
	c.offsets.width, flags = 1+int(flags&3), flags>>2
	if v[0]&3 == basicObject {
		c.ids.width, flags = 1+int(flags&3), flags>>2
	}
	countWidth := 1 + 3*int(flags&1)
	if len(v) <= countWidth {
		return c, int64(1 + countWidth)
	}
	count := numbers{v[1:], countWidth}.at(0)
	offsetsAt := int64(1+countWidth) + count*int64(c.ids.width)
	headSize = offsetsAt + (count+1)*int64(c.offsets.width)
	if headSize <= int64(len(v)) {
		c.count, c.ids.bytes, c.offsets.bytes, c.parts = int(count), v[1+countWidth:], v[offsetsAt:], v[headSize:]
	}
	return c, headSize
}

// Len returns the number of fields or elements.
func (c *Container) Len() int { return c.count }

// ID returns the id of the name of an object's field i, and 0 for an array's element.
func (c *Container) ID(i int) int { return int(c.ids.at(i)) }

// At lends part i.
func (c *Container) At(i int) Value { return c.parts[c.offsets.at(i):] }
