package scalar

import "time"

// The length of a day, which has no leap second.
const (
	Day           = 24 * time.Hour
	SecondsPerDay = 24 * 60 * 60
)

// TimeOfTicks returns the instant, in UTC, for a number of ticks since 1970-01-01. The
// unit is a whole number of seconds, such as a [Day], or divides a second.
func TimeOfTicks(ticks int64, unit time.Duration) time.Time {
	if unit >= time.Second {
		return time.Unix(ticks*int64(unit/time.Second), 0).UTC()
	}
	perSecond := int64(time.Second / unit)
	return time.Unix(ticks/perSecond, ticks%perSecond*int64(unit)).UTC()
}

// TicksOf is the inverse of [TimeOfTicks]. It fails if t lies between two ticks, or if they overflow.
func TicksOf(t time.Time, unit time.Duration) (ticks int64, ok bool) {
	if unit >= time.Second {
		ticks = t.Unix() / int64(unit/time.Second)
	} else {
		ticks = t.Unix()*int64(time.Second/unit) + int64(t.Nanosecond())/int64(unit)
	}
	return ticks, TimeOfTicks(ticks, unit).Equal(t)
}

// IsMidnight reports whether t is the start of a day in UTC.
func IsMidnight(t time.Time) bool { return t.Unix()%SecondsPerDay == 0 && t.Nanosecond() == 0 }
