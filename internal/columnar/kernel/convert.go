package kernel

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// Narrow fills dst with the low bits of the first len(dst) values of src.
func Narrow[T int8 | int16](dst []T, src []int32) {
	src = prefix(src, len(dst))
	for i := uint(narrowFast(dst, src)); i < uint(len(dst)); i++ {
		dst[i] = T(src[i])
	}
}

// Widen fills dst with the first len(dst) values of src, keeping their sign.
func Widen(dst []int64, src []int32) {
	src = prefix(src, len(dst))
	for i := uint(widenFast(dst, src)); i < uint(len(dst)); i++ {
		dst[i] = int64(src[i])
	}
}

// BigEndian64 fills dst from src, which holds big-endian two's complement
// integers of width bytes each, for a width from 1 to 8.
func BigEndian64(dst []int64, src []byte, width int) {
	if width < 1 || width > 8 || len(src) < len(dst)*width {
		panic("kernel: big-endian values do not fit")
	}
	i, excess := bigEndian64Fast(dst, src, width), uint(64-8*width)%64
	for rest := src[i*width:]; i < len(dst) && len(rest) > 8; i, rest = i+1, rest[width:] {
		dst[i] = int64(binary.BigEndian.Uint64(rest)) >> excess
	}
	for ; i < len(dst); i++ {
		value := int64(int8(src[i*width]))
		for _, b := range prefix(src[i*width+1:], width-1) {
			value = value<<8 | int64(b)
		}
		dst[i] = value
	}
}

const (
	int96Width    = 12
	nanosPerMicro = 1000
)

// Int96Micros fills dst with microseconds since 1970 from INT96 timestamps:
// eight bytes of nanoseconds in the day, then four of the Julian day. As in
// Spark, both parts are signed and unchecked, and the sum wraps. It reports
// whether any has finer digits, which [Int96Nanos] gives.
func Int96Micros(dst []int64, src []byte) (finer bool) {
	const (
		julianDay1970 = 2_440_588
		microsPerDay  = scalar.SecondsPerDay * 1_000_000
	)
	src = prefix(src, len(dst)*int96Width)
	var rests int64
	for i := range dst {
		value := (*[int96Width]byte)(src[i*int96Width:])
		nanos := int64(binary.LittleEndian.Uint64(value[:]))
		day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
		micros := nanos / nanosPerMicro
		dst[i] = (day-julianDay1970)*microsPerDay + micros
		rests |= nanos - micros*nanosPerMicro
	}
	return rests != 0
}

// Int96Nanos fills dst with the nanoseconds that [Int96Micros] leaves out. They are
// negative if those in the day are, as Arrow C++ has written them before 1970.
func Int96Nanos(dst []int16, src []byte) {
	src = prefix(src, len(dst)*int96Width)
	for i := range dst {
		dst[i] = int16(int64(binary.LittleEndian.Uint64(src[i*int96Width:])) % nanosPerMicro)
	}
}
