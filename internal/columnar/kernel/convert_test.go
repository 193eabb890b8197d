package kernel

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"
)

func TestNarrow8(t *testing.T)  { testFromInt32(t, Narrow[int8]) }
func TestNarrow16(t *testing.T) { testFromInt32(t, Narrow[int16]) }
func TestWiden(t *testing.T)    { testFromInt32(t, Widen) }

func testFromInt32[T int8 | int16 | int64](t *testing.T, convert func([]T, []int32)) {
	eachLength(t, func(f *fixture, n int) {
		src, want := random[int32](f.Rand, n), make([]T, n)
		for i, value := range src {
			want[i] = T(value)
		}
		dst := guarded(f, 0, random[T](f.Rand, n))
		convert(dst, guarded(f, 1, src))
		expect(f, dst, want, "n=%d", n)
	})
}

func TestBigEndian64(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for width := 1; width <= 8; width++ {
			want := random[int64](f.Rand, n)
			var src []byte
			for i := range want {
				want[i] >>= 64 - 8*width
				src = append(src, binary.BigEndian.AppendUint64(nil, uint64(want[i]))[8-width:]...)
			}
			for _, spare := range []int{0, 5, 100} {
				dst := guarded(f, 0, random[int64](f.Rand, n))
				BigEndian64(dst, guarded(f, 1, append(src, random[byte](f.Rand, spare)...)), width)
				expect(f, dst, want, "n=%d width=%d spare=%d", n, width, spare)
			}
		}
	})
}

func TestInt96Micros(t *testing.T) {
	cases := []struct {
		day   int32
		nanos int64
		want  int64
	}{
		{2440588, 0, 0},
		{2440587, 86_399_999_999_999, -1},
		{2451545, int64(12*time.Hour + 1999), time.Date(2000, 1, 1, 12, 0, 0, 1000, time.UTC).UnixMicro()},
		{2440588, -1999, -1},
		{-1, 0, time.Date(-4713, 11, 23, 0, 0, 0, 0, time.UTC).UnixMicro()},
		{math.MaxInt32, 0, (math.MaxInt32-2440588)*86_400_000_000 - 10<<64},
		{math.MinInt32, 0, (math.MinInt32-2440588)*86_400_000_000 + 10<<64},
	}
	eachLength(t, func(f *fixture, n int) {
		var src []byte
		want, wantNanos := make([]int64, n), make([]int16, n)
		for i := range want {
			c := cases[f.IntN(len(cases))]
			src = binary.LittleEndian.AppendUint64(src, uint64(c.nanos))
			src = binary.LittleEndian.AppendUint32(src, uint32(c.day))
			want[i], wantNanos[i] = c.want, int16(c.nanos%1000)
		}
		dst, nanos := guarded(f, 0, random[int64](f.Rand, n)), make([]int16, n)
		if finer := Int96Micros(dst, guarded(f, 1, src)); finer == slices.Equal(wantNanos, nanos) {
			t.Errorf("got %t for the nanoseconds %v", finer, wantNanos)
		}
		Int96Nanos(nanos, guarded(f, 1, src))
		expect(f, dst, want, "n=%d", n)
		expect(f, nanos, wantNanos, "n=%d", n)
	})
}
