package rebase

import (
	"fmt"
	"sync"
	"time"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/vector"
)

// A Mode says which calendar values were written in.
type Mode uint8

// The modes.
const (
	Corrected Mode = iota // proleptic Gregorian
	Legacy                // Julian before 1582-10-15
	Exception             // unknown: refuse the values for which it matters
)

// A Choice is the calendar of one file. The zero value rebases nothing.
type Choice struct {
	date, timestamp, int96 Mode
	zone                   func() (*zone, error)
}

// Choose finds a file's calendar from the keys that Spark and Hive leave in its footer. The modes
// apply to a file without them.
func Choose(keyValues []format.KeyValue, dateTime, int96 Mode) Choice {
	var version, zoneName, hiveProleptic string
	var legacyDateTime, legacyInt96 bool
	for _, entry := range keyValues {
		switch entry.Key {
		case "org.apache.spark.version":
			version = entry.Value
		case "org.apache.spark.timeZone":
			zoneName = entry.Value
		case "org.apache.spark.legacyDateTime":
			legacyDateTime = true
		case "org.apache.spark.legacyINT96":
			legacyInt96 = true
		case "writer.date.proleptic":
			hiveProleptic = entry.Value
		}
	}
	date := dateTime
	if hiveProleptic == "true" || hiveProleptic == "false" {
		date = legacyIf(hiveProleptic == "false")
	}
	if major, minor, ok := parseVersion(version); ok {
		dateTime = legacyIf(legacyDateTime || major < 3)
		date = dateTime
		int96 = legacyIf(legacyInt96 || major < 3 || major == 3 && minor < 1)
	}
	c := Choice{date: date, timestamp: dateTime, int96: int96}
	if dateTime == Legacy || int96 == Legacy {
		c.zone = sync.OnceValues(func() (*zone, error) { return loadZone(zoneName) })
	}
	return c
}

func parseVersion(text string) (major, minor int, ok bool) {
	if text == "" {
		return 0, 0, false
	}
	var x, y int
	n, _ := fmt.Sscanf(text, "%d.%d", &x, &y)
	return x, y, n > 0
}

func legacyIf(isOld bool) Mode {
	if isOld {
		return Legacy
	}
	return Corrected
}

// RuleFor returns nil for a column whose values stay as they are. No writer
// has used the old calendar for local timestamps, or for nanoseconds.
func (c Choice) RuleFor(physical format.Type, t *vector.Type) *Rule {
	mode := c.timestamp
	if physical == format.Int96 {
		mode = c.int96
	} else if t.Kind == vector.KindDate {
		mode = c.date
	}
	isInstant := t.Kind == vector.KindTimestamp && t.UTC && t.Unit > time.Nanosecond
	if mode == Corrected || t.Kind != vector.KindDate && !isInstant {
		return nil
	}
	return &Rule{refuses: mode == Exception, unit: t.Unit, zone: c.zone}
}
