package scalar

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Months and years are left out, as they have no fixed length.
var durationSyntax = regexp.MustCompile(`^([+-]?)P(?:(\d{1,9})D)?(?:T(\d+H)?(\d+M)?(\d+(?:\.\d{1,9})?S)?)?$`)

// ParseDuration reads a length of time as ISO 8601 or package time writes it.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.TrimSpace(text)
	if m := durationSyntax.FindStringSubmatch(plain); m != nil && !strings.HasSuffix(plain, "P") && !strings.HasSuffix(plain, "T") {
		days, _ := strconv.ParseInt(cmp.Or(m[2], "0"), 10, 64)
		plain = fmt.Sprintf("%s%dh%s", m[1], 24*days, strings.ToLower(m[3]+m[4]+m[5]))
	}
	length, err := time.ParseDuration(plain)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration of up to 292 years like PT90S, P2DT12H or 1h30m", text)
	}
	return length, nil
}

// AppendDuration prints so many ticks as seconds in ISO 8601: PT90S, -PT1.25S.
func AppendDuration(buf []byte, ticks int64, unit time.Duration) []byte {
	magnitude, perSecond := uint64(ticks), uint64(time.Second/unit)
	if ticks < 0 {
		buf, magnitude = append(buf, '-'), -magnitude
	}
	buf = strconv.AppendUint(append(buf, "PT"...), magnitude/perSecond, 10)
	if fraction := magnitude % perSecond; fraction != 0 {
		// The leading 1 keeps the zeros that follow it, and then becomes the point.
		point := len(buf)
		buf = bytes.TrimRight(strconv.AppendUint(buf, perSecond+fraction, 10), "0")
		buf[point] = '.'
	}
	return append(buf, 'S')
}

// FormatDuration is [AppendDuration] for a time.Duration.
func FormatDuration(length time.Duration) string {
	return string(AppendDuration(nil, int64(length), time.Nanosecond))
}
