// Package scalar turns text into single values, as people type and paste it: dates and times,
// in the proleptic Gregorian calendar and UTC unless the text says otherwise, numbers and UUIDs.
package scalar

import (
	"fmt"
	"strings"
	"time"
)

// ParseInstant reads a date, and a time of day and a zone offset if they follow.
// Package time reads only years of four digits, but Parquet holds others.
func ParseInstant(text string) (time.Time, error) {
	c := cursor{rest: strings.TrimSpace(text)}
	instant := c.date()
	if c.accept("T") || c.accept(" ") {
		instant = instant.Add(c.clock())
		c.accept(" ")
		if c.rest != "" && !c.accept("Z") && !c.accept("UTC") {
			instant = instant.Add(-c.offset())
		}
	}
	if !c.done() {
		return time.Time{}, fmt.Errorf("%q is not a date or a timestamp like 2024-01-31 or 2024-01-31 12:30:05.25", text)
	}
	return instant, nil
}

// ParseClock reads a time of day.
func ParseClock(text string) (time.Duration, error) {
	c := cursor{rest: strings.TrimSpace(text)}
	clock := c.clock()
	if !c.done() {
		return 0, fmt.Errorf("%q is not a time of day like 12:30:05.25", text)
	}
	return clock, nil
}

// date reads 2024-01-31 or -0044-3-15.
func (c *cursor) date() time.Time {
	sign, year := c.sign(), c.integer(4, 9)
	if sign == "-" {
		year = -year
	}
	c.expect("-")
	month := time.Month(c.integer(1, 2))
	c.expect("-")
	day := c.integer(1, 2)
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	c.require(midnight.Month() == month && midnight.Day() == day)
	return midnight
}

// clock reads 7:05, 12:30:05 or 12:30:05.25.
func (c *cursor) clock() time.Duration {
	clock := c.timePart(1, time.Hour, Day)
	c.expect(":")
	clock += c.timePart(2, time.Minute, time.Hour)
	if !c.accept(":") {
		return clock
	}
	clock += c.timePart(2, time.Second, time.Minute)
	if !c.accept(".") {
		return clock
	}
	unit := time.Second
	for _, digit := range c.digits(1, 9) {
		unit /= 10
		clock += time.Duration(digit-'0') * unit
	}
	return clock
}

// offset reads +05, +0530 or -05:30 at the end of the text.
func (c *cursor) offset() time.Duration {
	sign, offset := c.sign(), c.timePart(2, time.Hour, Day)
	c.require(sign != "")
	if c.accept(":") || c.rest != "" {
		offset += c.timePart(2, time.Minute, time.Hour)
	}
	if sign == "-" {
		return -offset
	}
	return offset
}

// timePart reads up to two digits that count units, and must come to less than limit.
func (c *cursor) timePart(leastDigits int, unit, limit time.Duration) time.Duration {
	part := time.Duration(c.integer(leastDigits, 2)) * unit
	c.require(part < limit)
	return part
}

// FormatDate prints the day of t in UTC.
func FormatDate(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// FormatInstant prints t in UTC, with no trailing zero in its fraction.
func FormatInstant(t time.Time) string { return t.UTC().Format(time.DateTime + ".999999999") }

// FormatClock prints a time of day.
func FormatClock(clock time.Duration) string {
	return time.Time{}.Add(clock).Format(time.TimeOnly + ".999999999")
}
