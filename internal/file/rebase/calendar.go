// Package rebase moves dates and timestamps from the calendar of Spark 2 and
// Hive, which is Julian before 1582-10-15, to the proleptic Gregorian one that
// Parquet specifies. A value keeps the year, month, day and time that its writer showed:
//
//	stored    Julian        rebased
//	-719164   0001-01-01    -719162
//	-354221   1000-02-29    -354226    no such Gregorian day: 1000-03-01
//	-354220   1000-03-01    -354226
//	-141428   1582-10-04    -141438
//
// So days keep their order, but the instants of a merged day do not.
package rebase

import (
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
)

const (
	firstGregorianDay = -141427 // 1582-10-15
	firstZonedDay     = -25567  // 1900-01-01, before which the old calendar ignores the history of time zones
	julianMarchOfZero = -719470 // 0000-03-01
	julianCenturyDays = 36525
)

// A Rule says how to treat a column's values from before the calendar change: rebase or refuse
// them. Goroutines may share it.
type Rule struct {
	refuses bool
	unit    time.Duration // of a timestamp; 0 for a date
	zone    func() (*zone, error)
}

// Dates rebases days in place.
func (r *Rule) Dates(days []int32) error {
	for i, day := range days {
		if day >= firstGregorianDay {
			continue
		}
		if r.refuses {
			return errAmbiguous("a date before 1582-10-15")
		}
		days[i] = int32(gregorian(int64(day)))
	}
	return nil
}

// Timestamps rebases instants in place.
func (r *Rule) Timestamps(ticks []int64) error {
	perSecond := int64(time.Second / r.unit)
	firstZoned := firstZonedDay * scalar.SecondsPerDay * perSecond
	for i, tick := range ticks {
		if tick >= firstZoned {
			continue
		}
		if r.refuses {
			return errAmbiguous("a timestamp before 1900")
		}
		z, err := r.zone()
		if err != nil {
			return err
		}
		second := floorDiv(tick, perSecond)
		ticks[i] += (z.rebase(second) - second) * perSecond
	}
	return nil
}

func errAmbiguous(what string) error {
	return errs.Unsupported("%s is ambiguous, as the file does not name its calendar: open it with RebaseLegacy or RebaseCorrected", what)
}

// Touches reports whether a date or a timestamp may differ from the value that was stored for it.
func (r *Rule) Touches(value int64) bool {
	switch {
	case r.refuses:
		return false
	case r.unit == 0:
		return value < firstGregorianDay
	default:
		return value < (firstZonedDay+2)*r.perDay() // two zone offsets, each under a day
	}
}

// Bounds turns bounds of stored values into bounds of the rebased ones, in any zone.
func (r *Rule) Bounds(least, most int64) (int64, int64) {
	if least > most { // invalid bounds must stay invalid
		return least, most
	}
	return r.bound(least, -1, -1), r.bound(most, 1, 2)
}

// bound rebases one bound. A timestamp is widened by daysBefore before its day is rebased and by daysAfter
// afterwards, to cover the conversions to local time and back.
func (r *Rule) bound(value, daysBefore, daysAfter int64) int64 {
	switch {
	case !r.Touches(value):
		return value
	case r.unit == 0:
		return gregorian(value)
	default:
		return (gregorian(floorDiv(value, r.perDay())+daysBefore) + daysAfter) * r.perDay()
	}
}

func (r *Rule) perDay() int64 { return int64(scalar.Day / r.unit) }

// gregorian rebases a day. The calendars agree from 0200-03-01 to 0300-02-28,
// and drift by a day at the end of February in three centuries out of four.
func gregorian(day int64) int64 {
	if day >= firstGregorianDay {
		return day
	}
	century := floorDiv(day-julianMarchOfZero, julianCenturyDays)
	return day + 2 - century + century>>2
}

func floorDiv(a, b int64) int64 { return a/b + (a%b)>>63 }
