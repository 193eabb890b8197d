package structs

import (
	"math"
	"math/bits"
	"reflect"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

var (
	durationType = reflect.TypeFor[time.Duration]()
	float16Type  = reflect.TypeFor[vector.Float16]()
)

// isInteger reports whether t is an integer that stands for nothing else.
func isInteger(t reflect.Type) bool {
	return t.Kind() >= reflect.Int && t.Kind() <= reflect.Uint64 && t != durationType && t != float16Type
}

func valueAt[T any](src *column.Data, slot int) T { return mem.Cast[T](src.Values)[slot] }

func bindBool(s *site) (filler, error) {
	if s.goType.Kind() != reflect.Bool {
		return nil, nil
	}
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		out := mem.As[bool](dst)
		for i := range dst.Len() {
			*out.At(i) = column.Bit(src.Bits, from+i)
		}
		return nil
	}, nil
}

func bindInteger(s *site) (filler, error) {
	switch {
	case s.goType == float16Type:
		return nil, nil
	case s.tag.logical.name != "":
		return nil, s.unfit("its tag says %v", s.tag.logical)
	case s.goType == durationType && !s.tag.integer:
		return nil, s.unfit("the column has no unit; if it counts nanoseconds, add the tag option int(64)")
	}
	return integerFillers[s.column.Kind](s), nil
}

var integerFillers = map[vector.Kind]func(*site) filler{
	vector.KindInt8: fromIntegers[int8], vector.KindUint8: fromIntegers[uint8],
	vector.KindInt16: fromIntegers[int16], vector.KindUint16: fromIntegers[uint16],
	vector.KindInt32: fromIntegers[int32], vector.KindUint32: fromIntegers[uint32],
	vector.KindInt64: fromIntegers[int64], vector.KindUint64: fromIntegers[uint64],
	vector.KindDuration: fromIntegers[int64],
}

// fromIntegers fills numbers from slots of type S, or returns nil if the Go type is no number.
func fromIntegers[S integer](s *site) filler {
	switch s.goType.Kind() {
	case reflect.Int:
		return s.fillerOf(copyIntegers[S, int])
	case reflect.Int8:
		return s.fillerOf(copyIntegers[S, int8])
	case reflect.Int16:
		return s.fillerOf(copyIntegers[S, int16])
	case reflect.Int32:
		return s.fillerOf(copyIntegers[S, int32])
	case reflect.Int64:
		return s.fillerOf(copyIntegers[S, int64])
	case reflect.Uint:
		return s.fillerOf(copyIntegers[S, uint])
	case reflect.Uint8:
		return s.fillerOf(copyIntegers[S, uint8])
	case reflect.Uint16:
		return s.fillerOf(copyIntegers[S, uint16])
	case reflect.Uint32:
		return s.fillerOf(copyIntegers[S, uint32])
	case reflect.Uint64:
		return s.fillerOf(copyIntegers[S, uint64])
	case reflect.Float32:
		return s.fillerOf(copyIntegersToFloats[S, float32])
	case reflect.Float64:
		return s.fillerOf(copyIntegersToFloats[S, float64])
	default:
		return nil
	}
}

// A copier sets dst from the first values in a buffer. It stops at one that does not fit, and
// returns how many it set. It needs no test for nulls, whose slots hold zero.
type copier func(dst mem.Cells, values []byte) int

func (s *site) fillerOf(copyValues copier) filler {
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		if n := copyValues(dst, src.Values[from*src.Width:]); n < dst.Len() {
			return s.fault(src, from+n, errUnfit)
		}
		return nil
	}
}

// copyIntegers checks for overflow. The compiler removes the check if a D can hold every S.
func copyIntegers[S, D integer](dst mem.Cells, values []byte) int {
	out := mem.As[D](dst)
	for i, value := range mem.Cast[S](values)[:dst.Len()] {
		if S(D(value)) != value || (D(value) < 0) != (value < 0) {
			return i
		}
		*out.At(i) = D(value)
	}
	return dst.Len()
}

func copyIntegersToFloats[S integer, D float32 | float64](dst mem.Cells, values []byte) int {
	out, precision := mem.As[D](dst), 53
	if mem.SizeOf[D]() == 4 {
		precision = 24
	}
	for i, value := range mem.Cast[S](values)[:dst.Len()] {
		magnitude := uint64(value)
		if value < 0 {
			magnitude = -magnitude
		}
		if bits.Len64(magnitude)-bits.TrailingZeros64(magnitude) > precision {
			return i
		}
		*out.At(i) = D(value)
	}
	return dst.Len()
}

func bindFloat(s *site) (filler, error) {
	switch {
	case s.goType.Kind() == reflect.Float32:
		return toFloats[float32](s), nil
	case s.goType.Kind() == reflect.Float64:
		return toFloats[float64](s), nil
	case s.goType == float16Type && s.column.Kind == vector.KindFloat16:
		return s.fillerOf(copyIntegers[uint16, uint16]), nil
	default:
		return nil, nil
	}
}

func toFloats[D float32 | float64](s *site) filler {
	//exhaustive:ignore ruleFor sends only the three kinds of float here
	switch s.column.Kind {
	case vector.KindFloat16:
		return typedFiller(s, func(src *column.Data, slot int) (D, error) {
			return D(valueAt[vector.Float16](src, slot).Float32()), nil
		})
	case vector.KindFloat32:
		return s.fillerOf(copyFloats[float32, D])
	default:
		return s.fillerOf(copyFloats[float64, D])
	}
}

func copyFloats[S, D float32 | float64](dst mem.Cells, values []byte) int {
	out := mem.As[D](dst)
	for i, value := range mem.Cast[S](values)[:dst.Len()] {
		if S(D(value)) != value && !math.IsNaN(float64(value)) {
			return i
		}
		*out.At(i) = D(value)
	}
	return dst.Len()
}
