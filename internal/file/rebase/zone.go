package rebase

import (
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
)

// A zone is the writer's time zone. Before 1900 the old calendar uses the zone's present standard offset,
// and the new one its historical offset, mostly local mean time.
type zone struct {
	location           *time.Location
	standard, meanTime int64
}

// No zone changed its offset before 1800, and package time is slowest for such instants.
const firstChange = -62091 * scalar.SecondsPerDay

func loadZone(name string) (*zone, error) {
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, errs.Unsupported("a timestamp before 1900 needs the writer's time zone %q: %v", name, err)
	}
	z := &zone{location: location}
	// One of these is in winter, and both are past every change that has been announced.
	january := time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC)
	z.standard = min(z.offsetAt(january.Unix()), z.offsetAt(january.AddDate(0, 6, 0).Unix()))
	z.meanTime = z.offsetAt(firstChange)
	return z, nil
}

func (z *zone) offsetAt(second int64) int64 {
	_, offset := time.Unix(second, 0).In(z.location).Zone()
	return int64(offset)
}

// rebase takes seconds since 1970. A local time that a change of offset
// repeats or skips is read with the offset before the change.
func (z *zone) rebase(second int64) int64 {
	local := second + z.standard
	day := floorDiv(local, scalar.SecondsPerDay)
	local += (gregorian(day) - day) * scalar.SecondsPerDay
	if local < firstChange {
		return local - z.meanTime
	}
	before := z.offsetAt(local - scalar.SecondsPerDay)
	if after := z.offsetAt(local - before); after != before && z.offsetAt(local-after) == after {
		return local - after
	}
	return local - before
}
