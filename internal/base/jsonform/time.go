package jsonform

import (
	"encoding/binary"
	"math/bits"
	"time"
)

// SecondsPerDay knows no leap seconds.
const SecondsPerDay = 24 * 60 * 60

// AppendDate prints the day that lies so many after 1970-01-01.
func AppendDate(buf []byte, days int32) []byte {
	return append(appendDay(append(buf, '"'), int64(days)), '"')
}

// A Clock prints the times or timestamps of one type.
type Clock struct {
	nanosPerTick, ticksPerSecond int64
	utc                          bool
}

// NewClock returns the clock with that tick.
func NewClock(unit time.Duration, utc bool) Clock {
	return Clock{int64(unit), int64(time.Second / unit), utc}
}

// AppendTime prints a value that lies outside the day as it is: with a sign, or with 24 hours or more.
func (c Clock) AppendTime(buf []byte, ticks int64) []byte {
	buf, magnitude := appendSign(append(buf, '"'), ticks)
	seconds, fraction := magnitude/uint64(c.ticksPerSecond), magnitude%uint64(c.ticksPerSecond)
	return append(appendTimeOfDay(buf, seconds, fraction*uint64(c.nanosPerTick)), '"')
}

// AppendTimestamp prints the instant that lies so many ticks after 1970-01-01.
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
	days, secondOfDay := seconds/SecondsPerDay, seconds%SecondsPerDay
	if secondOfDay < 0 {
		days, secondOfDay = days-1, secondOfDay+SecondsPerDay
	}
	buf = appendDay(append(buf, '"'), days)
	buf = appendTimeOfDay(append(buf, 'T'), uint64(secondOfDay), nanos)
	if c.utc {
		buf = append(buf, 'Z')
	}
	return append(buf, '"')
}

func appendDay(buf []byte, days int64) []byte {
	year, month, day := time.Unix(days*SecondsPerDay, 0).UTC().Date()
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
