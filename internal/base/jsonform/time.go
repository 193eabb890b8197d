package jsonform

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// AppendDate prints a date, given as days since 1970-01-01.
func AppendDate(buf []byte, days int32) []byte {
	return append(appendDay(append(buf, '"'), int64(days)), '"')
}

// A Clock prints the times or timestamps of one type.
type Clock struct {
	nanosPerTick, ticksPerSecond int64
	utc                          bool
}

// NewClock returns a clock for values in that unit.
func NewClock(unit time.Duration, utc bool) Clock {
	return Clock{int64(unit), int64(time.Second / unit), utc}
}

// AppendTime prints a time of day. A value outside the day is not wrapped: it gets a sign, or 24 hours or more.
func (c Clock) AppendTime(buf []byte, ticks int64) []byte {
	buf, magnitude := appendSign(append(buf, '"'), ticks)
	seconds, fraction := magnitude/uint64(c.ticksPerSecond), magnitude%uint64(c.ticksPerSecond)
	return append(appendTimeOfDay(buf, seconds, fraction*uint64(c.nanosPerTick)), '"')
}

// AppendTimestamp prints an instant, given as ticks since 1970-01-01.
func (c Clock) AppendTimestamp(buf []byte, ticks int64) []byte {
	seconds, fraction := ticks/c.ticksPerSecond, ticks%c.ticksPerSecond
	if fraction < 0 {
		seconds, fraction = seconds-1, fraction+c.ticksPerSecond
	}
	return c.appendUnix(buf, seconds, uint64(fraction*c.nanosPerTick))
}

// AppendInstant prints t in UTC.
func (c Clock) AppendInstant(buf []byte, t time.Time) []byte {
	return c.appendUnix(buf, t.Unix(), uint64(t.Nanosecond()))
}

func (c Clock) appendUnix(buf []byte, seconds int64, nanos uint64) []byte {
	days, secondOfDay := seconds/scalar.SecondsPerDay, seconds%scalar.SecondsPerDay
	if secondOfDay < 0 {
		days, secondOfDay = days-1, secondOfDay+scalar.SecondsPerDay
	}
	buf = appendDay(append(buf, '"'), days)
	buf = appendTimeOfDay(append(buf, 'T'), uint64(secondOfDay), nanos)
	if c.utc {
		buf = append(buf, 'Z')
	}
	return append(buf, '"')
}

func appendDay(buf []byte, days int64) []byte {
	year, month, day := time.Unix(days*scalar.SecondsPerDay, 0).UTC().Date()
	if year < 0 || year > 9999 {
		buf, years := appendSign(buf, int64(year))
		return appendPart(appendPart(appendPadded(buf, years, 4), '-', uint64(month)), '-', uint64(day))
	}
	digits := eightDigits(uint64(year*1e4+int(month)*100+day)) | asciiZeros
	buf = binary.LittleEndian.AppendUint64(buf, digits&0xffffffff|'-'<<32|digits>>32&0xffff<<40|'-'<<56)
	return binary.LittleEndian.AppendUint16(buf, uint16(digits>>48))
}

func appendTimeOfDay(buf []byte, seconds, nanos uint64) []byte {
	hour, minute, second := seconds/3600, seconds/60%60, seconds%60
	if hour > 99 {
		buf, hour = AppendUint(buf, hour/100), hour%100
	}
	// The digits of 12034056 are 12:34:56, once each zero between them has become a colon.
	const colons = (':' - '0') * (1<<16 | 1<<40)
	buf = binary.LittleEndian.AppendUint64(buf, eightDigits(hour*1e6+minute*1e3+second)|asciiZeros|colons)
	if nanos == 0 {
		return buf
	}
	buf = append(buf, '.', '0'+byte(nanos/eightDigitBase))
	rest := eightDigits(nanos % eightDigitBase)
	return appendDigits(buf, rest, 8-bits.LeadingZeros64(rest)/8)
}

// appendPart prints a separator and two digits.
func appendPart(buf []byte, separator byte, x uint64) []byte {
	return append(buf, separator, '0'+byte(x/10), '0'+byte(x%10))
}
