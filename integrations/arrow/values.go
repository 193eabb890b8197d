package arrow

import (
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// slots are those of a column from start up to end.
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

// A filler copies slots into the layout of an Arrow type.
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
	buffer := c.buffer(s.size() * s.Width)
	s.copyTo(buffer.Bytes())
	return flat(buffer), nil
}

// copyTo writes the slots side by side, looked up if their dictionary was kept.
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
	for i, x := range src {
		dst[i] = vector.Int128{uint64(x), uint64(x >> 63)}
	}
	return nil
}

func narrowTimes(dst []int32, src []int64) error {
	for i, millis := range src {
		if dst[i] = int32(millis); int64(dst[i]) != millis {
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

func fillBinary(c *converter, _ *mapping, s slots) (contents, error) {
	spans, source := plain[decode.Span](c, s), s.Bytes
	if s.Indexed {
		source = s.Dictionary.Bytes
	}
	offsetBuffer, offsets := c.offsets(s)
	var size int64
	for i, span := range spans {
		size += int64(span.Length)
		offsets[i+1] = int32(size)
	}
	if size > int64(c.maxBytes) {
		return contents{}, errTooLarge
	}
	buffer := c.buffer(int(size))
	bytes := buffer.Bytes()
	for i, span := range spans {
		copy(bytes[offsets[i]:], source[span.Offset:][:span.Length])
	}
	return flat(offsetBuffer, buffer), nil
}

// fillStrings replaces each invalid byte, as Arrow's strings must be UTF-8.
func fillStrings(c *converter, m *mapping, s slots) (contents, error) {
	filled, err := fillBinary(c, m, s)
	if err != nil || c.opts.KeepInvalidUTF8 {
		return filled, err
	}
	offsets, bytes := mem.Cast[int32](filled.buffers[0].Bytes()), filled.buffers[1].Bytes()
	cutsCharacter := func(offset int32) bool { return int(offset) < len(bytes) && !utf8.RuneStart(bytes[offset]) }
	if utf8.Valid(bytes) && !slices.ContainsFunc(offsets, cutsCharacter) {
		return filled, nil
	}
	var valid []byte
	start := int32(0)
	for i, end := range offsets[1:] {
		if valid = appendValid(valid, bytes[start:end]); len(valid) > c.maxBytes {
			return contents{}, errTooLarge
		}
		start, offsets[i+1] = end, int32(len(valid))
	}
	filled.buffers[1] = c.buffer(len(valid))
	copy(filled.buffers[1].Bytes(), valid)
	return filled, nil
}

func appendValid(dst, text []byte) []byte {
	for _, r := range mem.String(text) {
		dst = utf8.AppendRune(dst, r)
	}
	return dst
}

func fillStructs(c *converter, m *mapping, s slots) (contents, error) {
	children, err := c.arrays(m.parts, s.Children, s.start, s.end)
	return contents{children: children}, err
}

func fillLists(c *converter, m *mapping, s slots) (contents, error) {
	buffer, offsets := c.offsets(s)
	var first, last int32
	if s.size() > 0 {
		first, last = s.Offsets[s.start], s.Offsets[s.end]
		for i, offset := range s.Offsets[s.start : s.end+1] {
			offsets[i] = offset - first
		}
	}
	children, err := c.arrays(m.parts, s.Children, int(first), int(last))
	return contents{buffers: []*memory.Buffer{buffer}, children: children}, err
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
