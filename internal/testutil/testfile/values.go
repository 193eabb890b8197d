package testfile

import "fmt"

// values holds physical values of any type as their bytes, so that each
// encoding is written once.
type values struct {
	width   int // as in storage
	data    []byte
	offsets []int // of byte arrays, into data: one more than there are values
}

func newValues(width int) values { return values{width: width, offsets: []int{0}} }

func valuesOf(width int, arrays [][]byte) values {
	size := 0
	for _, array := range arrays {
		size += len(array)
	}
	v := values{width, make([]byte, 0, size), make([]int, 1, len(arrays)+1)}
	for _, array := range arrays {
		v.append(array)
	}
	return v
}

func (v *values) len() int {
	if v.width == 0 {
		return len(v.offsets) - 1
	}
	return len(v.data) / v.width
}

func (v *values) at(i int) []byte {
	if v.width == 0 {
		return v.data[v.offsets[i]:v.offsets[i+1]:v.offsets[i+1]]
	}
	return v.data[i*v.width : (i+1)*v.width : (i+1)*v.width]
}

func (v *values) slice(from, to int) values {
	if v.width == 0 {
		return values{data: v.data, offsets: v.offsets[from : to+1]}
	}
	return values{width: v.width, data: v.data[from*v.width : to*v.width]}
}

func (v *values) append(value []byte) {
	v.data = append(v.data, value...)
	if v.width == 0 {
		v.offsets = append(v.offsets, len(v.data))
	} else if len(value) != v.width {
		panic(fmt.Sprintf("testfile: a value of %d bytes in a column of %d", len(value), v.width))
	}
}

// signed reads a value of INT32 or INT64.
func signed(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(le.Uint32(value)))
	}
	return int64(le.Uint64(value))
}
