package scalar

import (
	"encoding/hex"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

// The grammars, stated independently of the parsers.
const (
	clockPattern  = `(\d\d?):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?`
	numberPattern = `(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`
)

var (
	instantSyntax  = regexp.MustCompile(`^([+-]?\d{4,9})-(\d\d?)-(\d\d?)(?:[T ]` + clockPattern + ` ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$`)
	durationSyntax = regexp.MustCompile(`^[+-]?P(?:\d{1,9}D)?(?:T(\d+H)?(\d+M)?(\d+(?:\.\d{1,9})?S)?)?$`)
	numberSyntax   = regexp.MustCompile(`^[+-]?` + numberPattern + `$`)
	floatSyntax    = regexp.MustCompile(`^[+-]?(?:(?i:nan|inf|infinity)|` + numberPattern + `[dDfF]?)$`)
	uuidSyntax     = regexp.MustCompile(`^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$`)
	zoneSyntax     = regexp.MustCompile(`^[A-Z][\w+-]*(/[\w+-]+)*$`)

	samples = []string{
		"2024-02-29", "-0044-3-15T7:05", "+12345-12-31 23:59:59.123456789 -02:30", "2024-01-31 12:30:05Z", "1999-01-01T00:00+0530", "2024-01-31 12:30 UTC",
		"-P2DT12H30M1.5S", "PT90S", "P1D", "-12.50e+3", ".5", "1.d", "-Infinity", "nan", "00010203-0405-0607-0809-0A0b0c0d0e0f", "Etc/GMT+5",
	}
)

func wantedInstant(text string) (_ time.Time, ok bool) {
	m := instantSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return time.Time{}, false
	}
	m[7] = (m[7] + "000000000")[:9]
	n := make([]int, len(m))
	for i := range m {
		n[i], _ = strconv.Atoi(m[i])
	}
	offset := n[9]*3600 + n[10]*60
	if m[8] == "-" {
		offset = -offset
	}
	t := time.Date(n[1], time.Month(n[2]), n[3], n[4], n[5], n[6], n[7], time.FixedZone("", offset))
	return t, int(t.Month()) == n[2] && t.Day() == n[3] && max(n[4], n[9]) < 24 && max(n[5], n[6], n[10]) < 60
}

func checkSyntax(t *testing.T, text string) {
	t.Helper()
	got, err := ParseInstant(text)
	if want, ok := wantedInstant(text); ok != (err == nil) || ok && !got.Equal(want) {
		t.Fatalf("the instant %q is %v (%v), want %v (%t)", text, got, err, want, ok)
	}
	id, err := ParseUUID(text)
	if ok := uuidSyntax.MatchString(text); ok != (err == nil) || ok && !strings.EqualFold(hex.EncodeToString(id[:]), strings.ReplaceAll(text, "-", "")) {
		t.Fatalf("the UUID %q is %x (%v)", text, id, err)
	}
	_, isNumber := ParseNumber(text)
	_, isFloat := ParseFloat(text, 64)
	_, isDuration := fromISODuration(text)
	if isNumber != numberSyntax.MatchString(text) || isFloat != floatSyntax.MatchString(text) || isZoneName(text) != zoneSyntax.MatchString(text) ||
		isDuration != (durationSyntax.MatchString(text) && !strings.HasSuffix(text, "P") && !strings.HasSuffix(text, "T")) {
		t.Fatalf("%q: number %t, float %t, duration %t, zone %t", text, isNumber, isFloat, isDuration, isZoneName(text))
	}
}

func TestParsersKeepToTheirGrammars(t *testing.T) {
	const alphabet = "0123456789+-:. TZPDHMSef/_"
	rng := rand.New(rand.NewPCG(1, 0))
	for range 40_000 {
		text := samples[rng.IntN(len(samples))]
		for range rng.IntN(4) {
			at := rng.IntN(len(text) + 1)
			text = text[:at] + alphabet[rng.IntN(len(alphabet)):][:rng.IntN(2)] + text[min(len(text), at+rng.IntN(3)):]
		}
		checkSyntax(t, text)
	}
}

func FuzzParsers(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(checkSyntax)
}

func TestTicks(t *testing.T) {
	for _, c := range []struct {
		instant time.Time
		unit    time.Duration
		ticks   int64
		ok      bool
	}{
		{time.Unix(-2*86400, 0), Day, -2, true},
		{time.Unix(-1, 0), Day, 0, false},
		{time.UnixMilli(-1), time.Millisecond, -1, true},
		{time.UnixMicro(-1), time.Millisecond, 0, false},
		{time.Unix(0, math.MinInt64), time.Nanosecond, math.MinInt64, true},
		{time.Unix(0, math.MaxInt64).Add(1), time.Nanosecond, 0, false},
	} {
		if ticks, ok := TicksOf(c.instant, c.unit); ok != c.ok || ok && ticks != c.ticks {
			t.Errorf("%v in ticks of %v: got %d, %t", c.instant, c.unit, ticks, ok)
		}
	}
}
