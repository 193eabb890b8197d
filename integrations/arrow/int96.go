package arrow

import (
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// fillWholeMicros fills microsecond timestamps, and fails rather than drop an INT96 value's nanoseconds.
func fillWholeMicros(c *converter, m *mapping, s slots) (contents, error) {
	for i := s.start; i < s.end && (len(s.Nanos) > 0 || s.Indexed && len(s.Dictionary.Nanos) > 0); i++ {
		if !s.IsNull(i) && s.NanosAt(i) != 0 {
			return contents{}, errs.Unsupported("the timestamp %s is finer than microseconds: write nanoseconds with the option Int96Nanos, or --int96-nanos",
				instantText(s, i))
		}
	}
	return fillFixed(c, m, s)
}

func fillNanos(c *converter, _ *mapping, s slots) (contents, error) {
	buffer := c.buffer(8 * s.size())
	ticks := mem.Cast[int64](buffer.Bytes())
	clear(ticks)
	for i, micros := range plain[int64](c, s) {
		if s.IsNull(s.start + i) {
			continue
		}
		var fits bool
		if ticks[i], fits = column.JoinNanos(micros, s.NanosAt(s.start+i)); !fits {
			return contents{}, errs.Limit("the timestamp %s is outside the years 1677 to 2262 of Arrow's nanoseconds: leave out the option Int96Nanos, or --int96-nanos",
				instantText(s, s.start+i))
		}
	}
	return flat(buffer), nil
}

func instantText(s slots, i int) string {
	return scalar.FormatInstant(time.UnixMicro(mem.Cast[int64](s.Slot(i))[0]).Add(time.Duration(s.NanosAt(i))))
}
