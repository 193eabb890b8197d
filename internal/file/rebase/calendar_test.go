package rebase

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/vector"
)

const secondsPerDay = 24 * 60 * 60

func legacyRule(zoneName string, unit time.Duration) *Rule {
	footer := []format.KeyValue{{Key: "org.apache.spark.timeZone", Value: zoneName}}
	return Choose(footer, Legacy, Legacy).RuleFor(format.Int64, &vector.Type{Kind: vector.KindTimestamp, Unit: unit, UTC: true})
}

// The test walks the Julian calendar back from its last day, and asks package time for each date.
func TestEveryDayKeepsItsDate(t *testing.T) {
	lengths := [...]int{1: 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	year, month, day := 1582, time.October, 4
	for stored := int64(-141428); year > -900; stored-- {
		if got, want := gregorian(stored), time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay; got != want {
			t.Fatalf("day %d, which is %d-%d-%d, became %d, want %d", stored, year, month, day, got, want)
		}
		day--
		if day > 0 {
			continue
		}
		month--
		if month == 0 {
			year, month = year-1, time.December
		}
		day = lengths[month]
		if month == time.February && year%4 == 0 {
			day++
		}
	}
}

func TestZones(t *testing.T) {
	for _, c := range []struct {
		zone, stored string
		shift        time.Duration
	}{
		{"", "1899-12-31 23:59:59", 0},
		{"", "1582-10-14 23:59:59", -240 * time.Hour},
		{"America/Los_Angeles", "1800-07-01 12:00:00", -422 * time.Second},
		{"America/Los_Angeles", "1890-07-01 12:00:00", 0},
		{"America/Los_Angeles", "1582-10-15 07:59:59", -240*time.Hour - 422*time.Second},
		{"America/Los_Angeles", "1582-10-15 08:00:00", -422 * time.Second},
		{"Europe/Paris", "1899-12-31 23:59:59", time.Hour - 561*time.Second},
		{"Europe/Paris", "1900-01-01 00:00:00", 0},
		{"Africa/Casablanca", "1850-01-01 00:00:00", 1820 * time.Second},
		{"PST", "1800-07-01 12:00:00", -422 * time.Second},
		{"GMT+8", "1582-10-14 16:00:00", 0},
		{"+08:00", "1582-10-14 16:00:00", -240 * time.Hour},
		{"Australia/Sydney", "1800-01-01 00:00:00", -292 * time.Second},
	} {
		stored, err := time.Parse(time.DateTime, c.stored)
		if err != nil {
			t.Fatal(err)
		}
		ticks := []int64{stored.UnixMicro() + 7}
		if err := legacyRule(c.zone, time.Microsecond).Timestamps(ticks); err != nil || ticks[0] != stored.Add(c.shift).UnixMicro()+7 {
			t.Errorf("%s in %q became %v (%v), want a shift of %v", c.stored, c.zone, time.UnixMicro(ticks[0]).UTC(), err, c.shift)
		}
	}
}

func TestBoundsHoldInEveryZone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{"UTC", "America/Juneau", "Asia/Manila", "Pacific/Kiritimati", "Pacific/Pago_Pago"} {
		for _, unit := range []time.Duration{time.Millisecond, time.Microsecond} {
			r := legacyRule(zone, unit)
			for range 5000 {
				day := []int64{math.MinInt64/r.perDay() + 3, -719164, -354221, firstGregorianDay, firstZonedDay}[rng.IntN(5)]
				stored := (day-3)*r.perDay() + rng.Int64N(6*r.perDay())
				most := stored + rng.Int64N(r.perDay())
				low, high := r.Bounds(stored-rng.Int64N(stored-(day-3)*r.perDay()+1), most)
				value := []int64{stored}
				if err := r.Timestamps(value); err != nil || value[0] < low || value[0] > high || value[0] != stored && !r.Touches(value[0]) {
					t.Fatalf("%s: %d became %d (%v), with bounds %d and %d", zone, stored, value[0], err, low, high)
				}
			}
		}
	}
}

func BenchmarkTimestamps(b *testing.B) {
	for _, year := range []int{2024, 1000} {
		b.Run(fmt.Sprint("year=", year), func(b *testing.B) {
			r := legacyRule("America/Los_Angeles", time.Microsecond)
			stored := slices.Repeat([]int64{time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()}, 4096)
			ticks := slices.Clone(stored)
			b.SetBytes(8 * int64(len(ticks)))
			b.ReportAllocs()
			for b.Loop() {
				copy(ticks, stored)
				if err := r.Timestamps(ticks); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
