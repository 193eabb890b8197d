package structs

import (
	"cmp"
	"reflect"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

var intervalType = reflect.TypeFor[vector.Interval]()

func bindInstant(s *site) (filler, error) {
	if !mem.CanView[time.Time](s.goType) {
		return bindTicks(s)
	}
	if s.column.Kind == vector.KindDate {
		return instants(s, func(days int32) time.Time { return time.Unix(int64(days)*scalar.SecondsPerDay, 0) }), nil
	}
	switch unit := s.column.Unit; {
	case s.column.HasNanos:
		zone := scalar.Zone(s.column.Zone)
		return typedFiller(s, func(src *column.Data, slot int) (time.Time, error) {
			return time.UnixMicro(valueAt[int64](src, slot)).Add(time.Duration(src.NanosAt(slot))).In(zone), nil
		}), nil
	case unit == time.Millisecond:
		return instants(s, time.UnixMilli), nil
	case unit == time.Microsecond:
		return instants(s, time.UnixMicro), nil
	default:
		return instants(s, func(nanos int64) time.Time { return time.Unix(0, nanos) }), nil
	}
}

func instants[S int32 | int64](s *site, instant func(S) time.Time) filler {
	zone := scalar.Zone(s.column.Zone)
	return typedFiller(s, func(src *column.Data, slot int) (time.Time, error) {
		return instant(valueAt[S](src, slot)).In(zone), nil
	})
}

func bindTimeOfDay(s *site) (filler, error) {
	if s.goType != durationType {
		return bindTicks(s)
	}
	return durations(s), nil
}

// bindDuration fills a time.Duration, or else any number with the stored ticks.
func bindDuration(s *site) (filler, error) {
	if s.goType == durationType {
		return durations(s), nil
	}
	return bindInteger(s)
}

func durations(s *site) filler {
	unit := s.column.Unit
	return typedFiller(s, func(src *column.Data, slot int) (time.Duration, error) {
		ticks := valueAt[time.Duration](src, slot)
		if ticks*unit/unit != ticks {
			return 0, errUnfit
		}
		return ticks * unit, nil
	})
}

var (
	unitNames = map[time.Duration]string{time.Millisecond: "millisecond", time.Microsecond: "microsecond", time.Nanosecond: "nanosecond"}
	zoneNames = map[bool]string{true: "utc", false: "local"}
)

// bindTicks fills an integer with the stored number. Its tag must state the
// column's unit, and must not contradict the column's zone.
func bindTicks(s *site) (filler, error) {
	want, got := logical{name: s.column.Kind.String()}, s.tag.logical
	matches, fill := got.name == want.name, fromIntegers[int32]
	if s.column.Kind != vector.KindDate {
		unit, zone := unitNames[s.column.Unit], zoneNames[s.column.UTC]
		want.args, fill = []string{unit, zone}, fromIntegers[int64]
		matches = matches && cmp.Or(got.arg(0), "millisecond") == unit && cmp.Or(got.arg(1), zone) == zone
	}
	switch {
	case !isInteger(s.goType):
		return nil, nil
	case !matches:
		return nil, s.needsOption(want)
	default:
		return fill(s), nil
	}
}

func bindInterval(s *site) (filler, error) {
	if !mem.CanView[vector.Interval](s.goType) {
		return nil, nil
	}
	return values[vector.Interval](s)
}
