package rebase

import (
	_ "embed"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
)

// A zone is the writer's time zone. Before 1900 the old calendar uses the zone's present standard offset,
// and the new one its historical offset, mostly local mean time. The first period has no start.
type zone struct{ periods []period }

// A period is the stored seconds from start on, for which the two offsets stay the same.
type period struct {
	start    int64
	standard int64
	shift    int64 // the standard offset less the historical one
}

// zones has the offsets that Spark uses. From the year 1 on, those come from a time zone database that Spark froze
// years ago, and a machine's own differs from it in a fifth of the zones. SparkZones.java writes a line for each zone:
//
//	name, standard and shift before the year 1, standard and shift since, and then each later start and shift
//
//go:embed zones.txt
var zones string

const julianYearOne = -719164 * scalar.SecondsPerDay

func loadZone(name string) (*zone, error) {
	if offset, ok := parseOffset(name); ok {
		return &zone{[]period{{math.MinInt64, offset, 0}}}, nil
	}
	for line := range strings.Lines(zones) {
		if key, numbers, _ := strings.Cut(line, " "); key == name {
			return parseZone(strings.Fields(numbers)), nil
		}
	}
	return nil, errs.Unsupported("a timestamp before 1900 needs the writer's time zone %q, which is unknown", name)
}

func parseZone(fields []string) *zone {
	n := make([]int64, len(fields))
	for i, field := range fields {
		n[i], _ = strconv.ParseInt(field, 10, 64) // a test reads every line
	}
	z := &zone{[]period{{math.MinInt64, n[0], n[1]}, {julianYearOne - n[2], n[2], n[3]}}}
	for i := 4; i < len(n); i += 2 {
		z.periods = append(z.periods, period{n[i], n[2], n[i+1]})
	}
	return z
}

var (
	gmtSyntax    = regexp.MustCompile(`^GMT([+-])([01]?\d)(?::?([0-5]\d))?$`)
	offsetSyntax = regexp.MustCompile(`^(|Z|UT|(UTC?)?[+-][\d:]{1,8})$`)
)

// parseOffset takes only GMT+8 and the like for what they say. Spark rebases, in both directions, by
// java.util.TimeZone, to which the other spellings of an offset mean UTC.
func parseOffset(name string) (seconds int64, ok bool) {
	m := gmtSyntax.FindStringSubmatch(name)
	if m == nil {
		return 0, offsetSyntax.MatchString(name)
	}
	hours, _ := strconv.ParseInt(m[1]+m[2], 10, 64)
	minutes, _ := strconv.ParseInt(m[1]+"0"+m[3], 10, 64)
	return 3600*hours + 60*minutes, true
}

// rebase takes seconds since 1970.
func (z *zone) rebase(second int64) int64 {
	at := len(z.periods) - 1
	for second < z.periods[at].start {
		at--
	}
	p := &z.periods[at]
	day := floorDiv(second+p.standard, scalar.SecondsPerDay)
	return second + (gregorian(day)-day)*scalar.SecondsPerDay + p.shift
}
