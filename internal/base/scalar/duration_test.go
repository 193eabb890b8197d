package scalar_test

import (
	"math"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

func TestDurationText(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"PT0S": 0, "PT90S": 90 * time.Second, "-PT1.25S": -1250 * time.Millisecond, "PT0.000000001S": 1, "-PT9223372036.854775808S": math.MinInt64,
	} {
		if got, err := scalar.ParseDuration(text); got != want || err != nil || scalar.FormatDuration(want) != text {
			t.Errorf("%s: read %v, %v; printed %s", text, got, err, scalar.FormatDuration(want))
		}
	}
	for _, text := range []string{"", "P", "PT", "P1DT", "P1M", "P1Y", "90", "P999999999D", "PT9223372037S"} {
		if got, err := scalar.ParseDuration(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	f.Add("-P1DT2H3M4.5S")
	f.Add("1h30m")
	f.Fuzz(func(t *testing.T, text string) {
		length, _ := scalar.ParseDuration(text)
		if again, err := scalar.ParseDuration(scalar.FormatDuration(length)); again != length || err != nil {
			t.Errorf("%v came back as %v, %v", length, again, err)
		}
	})
}
