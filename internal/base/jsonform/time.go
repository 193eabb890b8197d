package jsonform

import (
	"bytes"
	"time"
)

// SecondsPerDay knows no leap seconds.
const SecondsPerDay = 24 * 60 * 60

// AppendDate prints the day that lies so many after 1970-01-01.
func AppendDate(buf []byte, days int32) []byte {
	buf = appendDay(append(buf, '"'), time.Unix(int64(days)*SecondsPerDay, 0).UTC())
	return append(buf, '"')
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
	return c.AppendInstant(buf, time.Unix(ticks/c.ticksPerSecond, ticks%c.ticksPerSecond*c.nanosPerTick).UTC())
}

// AppendInstant prints t, which is in UTC.
func (c Clock) AppendInstant(buf []byte, t time.Time) []byte {
	hour, minute, second := t.Clock()
	buf = appendDay(append(buf, '"'), t)
	buf = appendTimeOfDay(append(buf, 'T'), uint64(hour*3600+minute*60+second), uint64(t.Nanosecond()))
	if c.utc {
		buf = append(buf, 'Z')
	}
	return append(buf, '"')
}

func appendDay(buf []byte, t time.Time) []byte {
	year, month, day := t.Date()
	buf, years := appendSign(buf, int64(year))
	buf = appendPadded(buf, years, 4)
	buf = appendPart(buf, '-', uint64(month))
	return appendPart(buf, '-', uint64(day))
}

func appendTimeOfDay(buf []byte, seconds, nanos uint64) []byte {
	buf = appendPadded(buf, seconds/3600, 2)
	buf = appendPart(buf, ':', seconds/60%60)
	buf = appendPart(buf, ':', seconds%60)
	if nanos == 0 {
		return buf
	}
	return bytes.TrimRight(appendPadded(append(buf, '.'), nanos, 9), "0")
}

// appendPart prints a separator and two digits.
func appendPart(buf []byte, separator byte, x uint64) []byte {
	return append(buf, separator, '0'+byte(x/10), '0'+byte(x%10))
}
