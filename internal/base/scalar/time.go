// Package scalar turns text into single values, as people type and paste it: dates and times,
// in the proleptic Gregorian calendar and UTC unless the text says otherwise, numbers and UUIDs.
package scalar

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The length of a day, which has no leap second.
const (
	Day           = 24 * time.Hour
	SecondsPerDay = 24 * 60 * 60
)

// Package time reads only years of four digits, but Parquet holds others.
const (
	datePattern  = `([+-]?\d{4,9})-(\d\d?)-(\d\d?)`
	clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?`
	zonePattern  = `(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)`
)

var (
	instantSyntax = regexp.MustCompile(`^` + datePattern + `(?:[T ]` + clockPattern + ` ?` + zonePattern + `?)?$`)
	clockSyntax   = regexp.MustCompile(`^` + clockPattern + `$`)
)

// ParseInstant reads a date, and a time of day and a zone offset if they follow.
func ParseInstant(text string) (time.Time, error) {
	if m := instantSyntax.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		month, day := time.Month(number(m[2])), number(m[3])
		midnight := time.Date(number(m[1]), month, day, 0, 0, 0, 0, time.UTC)
		clock, clockOK := clockOf(m[4:8])
		offset, offsetOK := offsetOf(m[8:])
		if clockOK && offsetOK && midnight.Month() == month && midnight.Day() == day {
			return midnight.Add(clock - offset), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date or a timestamp like 2024-01-31 or 2024-01-31 12:30:05.25", text)
}

// ParseClock reads a time of day.
func ParseClock(text string) (time.Duration, error) {
	if m := clockSyntax.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		if clock, ok := clockOf(m[1:]); ok {
			return clock, nil
		}
	}
	return 0, fmt.Errorf("%q is not a time of day like 12:30:05.25", text)
}

func clockOf(parts []string) (time.Duration, bool) {
	hour, minute, second := number(parts[0]), number(parts[1]), number(parts[2])
	nanos := number((parts[3] + "000000000")[:9])
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanos), hour < 24 && minute < 60 && second < 60
}

// offsetOf takes a sign, hours and minutes.
func offsetOf(parts []string) (time.Duration, bool) {
	offset, ok := clockOf([]string{parts[1], parts[2], "", ""})
	if parts[0] == "-" {
		offset = -offset
	}
	return offset, ok
}

// number reads digits that a pattern has matched; none are 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// IsMidnight reports whether t is the start of a day in UTC.
func IsMidnight(t time.Time) bool { return t.Unix()%(24*60*60) == 0 && t.Nanosecond() == 0 }

// FormatDate prints the day of t in UTC.
func FormatDate(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// FormatInstant prints t in UTC, with no trailing zero in its fraction.
func FormatInstant(t time.Time) string { return t.UTC().Format(time.DateTime + ".999999999") }

// FormatClock prints a time of day.
func FormatClock(clock time.Duration) string {
	return time.Time{}.Add(clock).Format(time.TimeOnly + ".999999999")
}
