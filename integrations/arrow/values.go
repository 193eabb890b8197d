package arrow

import (
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// slots is the range [start, end) of a column.
type slots struct {
	*column.Data
	start, end int
}

func (s slots) size() int { return s.end - s.start }

// contents are what an Arrow array holds besides its validity.
type contents struct {
	buffers    []*memory.Buffer
	children   []arrow.ArrayData
	dictionary arrow.ArrayData
}

func flat(buffers ...*memory.Buffer) contents { return contents{buffers: buffers} }

// A filler converts slots to the layout of an Arrow type.
type filler func(*converter, *mapping, slots) (contents, error)

func fillNulls(_ *converter, _ *mapping, s slots) (contents, error) {
	for i := s.start; i < s.end && s.Nulls < s.Len; i++ {
		if !s.IsNull(i) {
			return contents{}, errs.Corrupt("a column of the null type holds a value")
		}
	}
	return contents{}, nil
}

func fillBools(c *converter, _ *mapping, s slots) (contents, error) {
	return flat(c.bitmap(s.Bits, s)), nil
}

func fillFixed(c *converter, _ *mapping, s slots) (contents, error) {
	if !s.Indexed {
		if wrapped := c.wrap(s.Values[s.start*s.Width:s.end*s.Width], s.ValuesOwner, valueAlignment); wrapped != nil {
			return flat(wrapped), nil
		}
	}
	buffer := c.buffer(s.size() * s.Width)
	s.copyTo(buffer.Bytes())
	return flat(buffer), nil
}

// copyTo writes the values contiguously, and decodes them if they are dictionary indices.
func (s slots) copyTo(dst []byte) {
	if !s.Indexed {
		copy(dst, s.Values[s.start*s.Width:])
		return
	}
	clear(dst)
	for i := s.start; i < s.end; i++ {
		if !s.IsNull(i) {
			copy(dst[(i-s.start)*s.Width:], s.Dictionary.Values[int(s.Indices()[i])*s.Width:][:s.Width])
		}
	}
}

// plain returns the slots as values of T, whose size is their width.
func plain[T any](c *converter, s slots) []T {
	if !s.Indexed {
		return mem.Cast[T](s.Values)[s.start:s.end]
	}
	values := c.buffer(s.size() * s.Width).Bytes()
	s.copyTo(values)
	return mem.Cast[T](values)
}

// converting returns the filler for a type whose slots Arrow stores in another way.
func converting[To, From any](convert func(dst []To, src []From) error) filler {
	return func(c *converter, _ *mapping, s slots) (contents, error) {
		buffer := c.buffer(s.size() * mem.SizeOf[To]())
		return flat(buffer), convert(mem.Cast[To](buffer.Bytes()), plain[From](c, s))
	}
}

func widenDecimals(dst []vector.Int128, src []int64) error {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i][0], dst[i][1] = uint64(x), uint64(x>>63)
	}
	return nil
}

func narrowTimes(dst []int32, src []int64) error {
	for i, millis := range src {
		dst[i] = int32(millis)
		if int64(dst[i]) != millis {
			return errs.Limit("a time of %d milliseconds does not fit Arrow's 32 bits", millis)
		}
	}
	return nil
}

func signIntervals(dst []arrow.MonthDayNanoInterval, src []vector.Interval) error {
	for i, x := range src {
		if max(x.Months, x.Days) > math.MaxInt32 {
			return errs.Limit("an interval of %d months and %d days does not fit Arrow's signed 32 bits", x.Months, x.Days)
		}
		dst[i] = arrow.MonthDayNanoInterval{Months: int32(x.Months), Days: int32(x.Days), Nanoseconds: int64(x.Millis) * int64(time.Millisecond)}
	}
	return nil
}

func (c *converter) offsets(s slots) (*memory.Buffer, []int32) {
	buffer := c.buffer(4 * (s.size() + 1))
	offsets := mem.Cast[int32](buffer.Bytes())
	offsets[0] = 0
	return buffer, offsets
}

func fillStructs(c *converter, m *mapping, s slots) (contents, error) {
	children, err := c.arrays(m.parts, s.Children, s.start, s.end)
	return contents{children: children}, err
}

func fillLists(c *converter, m *mapping, s slots) (contents, error) {
	var first, last int32
	if s.size() > 0 {
		first, last = s.Offsets[s.start], s.Offsets[s.end]
	}
	children, err := c.arrays(m.parts, s.Children, int(first), int(last))
	return contents{buffers: []*memory.Buffer{c.listOffsets(s)}, children: children}, err
}

// listOffsets returns the offsets of the lists, counted from the first.
func (c *converter) listOffsets(s slots) *memory.Buffer {
	if s.size() > 0 && s.Offsets[s.start] == 0 {
		if wrapped := c.wrap(mem.Bytes(s.Offsets[s.start:s.end+1]), nil, valueAlignment); wrapped != nil {
			return wrapped
		}
	}
	buffer, offsets := c.offsets(s)
	for i := 1; i < len(offsets); i++ {
		offsets[i] = s.Offsets[s.start+i] - s.Offsets[s.start]
	}
	return buffer
}

// fillMaps makes a list of structs, each a key and a value.
func fillMaps(c *converter, m *mapping, s slots) (contents, error) {
	filled, err := fillLists(c, m, s)
	if err != nil {
		return contents{}, err
	}
	keys := filled.children[0]
	if keys.NullN() > 0 {
		return contents{}, errs.Unsupported("a map has a null key, which Arrow forbids")
	}
	entries := c.data(m.Type.(*arrow.MapType).Elem(), keys.Len(), []*memory.Buffer{nil}, filled.children, 0)
	filled.children = []arrow.ArrayData{entries}
	return filled, nil
}
