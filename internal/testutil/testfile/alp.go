package testfile

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// alp writes short ALP vectors. Numbers of up to two decimal places are packed, and the others are exceptions.
func alp[T float32 | float64](v values) []byte {
	const logSize, vectorSize = 6, 1 << 6
	numVectors := (v.len() + vectorSize - 1) / vectorSize
	page := le.AppendUint32([]byte{0, 0, logSize}, uint32(v.len()))
	var vectors []byte
	for from := 0; from < v.len(); from += vectorSize {
		page = le.AppendUint32(page, uint32(4*numVectors+len(vectors)))
		vectors = appendALPVector[T](vectors, v.slice(from, min(from+vectorSize, v.len())))
	}
	return append(page, vectors...)
}

func appendALPVector[T float32 | float64](dst []byte, v values) []byte {
	const exponent, factor = 3, 1
	floats, integers := make([]T, v.len()), make([]int64, v.len())
	must(binary.Decode(v.data, le, floats))
	var positions, exceptions []byte
	for i, x := range floats {
		if scaled := math.Round(float64(x) * 100); math.Abs(scaled) < math.MaxInt32 {
			integers[i] = int64(scaled)
		}
		if !bytes.Equal(v.at(i), must(binary.Append(nil, le, T(integers[i])*1e1*1e-3))) {
			positions, exceptions = le.AppendUint16(positions, uint16(i)), append(exceptions, v.at(i)...)
		}
	}
	frame, numbers := slices.Min(integers), make([]uint64, len(integers))
	for i, integer := range integers {
		numbers[i] = uint64(integer - frame)
	}
	bitWidth := bits.Len64(slices.Max(numbers))
	dst = le.AppendUint16(append(dst, exponent, factor), uint16(len(positions)/2))
	dst = append(append(dst, le.AppendUint64(nil, uint64(frame))[:v.width]...), byte(bitWidth))
	return append(append(appendPacked(dst, numbers, len(numbers), bitWidth), positions...), exceptions...)
}
