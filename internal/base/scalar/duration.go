package scalar

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseDuration reads a length of time as ISO 8601 or package time writes it.
func ParseDuration(text string) (time.Duration, error) {
	plain := strings.TrimSpace(text)
	if converted, ok := fromISODuration(plain); ok {
		plain = converted
	}
	length, err := time.ParseDuration(plain)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration of up to 292 years like PT90S, P2DT12H or 1h30m", text)
	}
	return length, nil
}

// fromISODuration turns -P2DT1M30.5S into -48h1m30.5s. It refuses months and years, which have no fixed length.
func fromISODuration(text string) (string, bool) {
	c := cursor{rest: text}
	sign := c.sign()
	c.expect("P")
	var days int64
	if !strings.HasPrefix(c.rest, "T") {
		days = int64(c.integer(1, 9))
		c.expect("D")
	}
	var clock string
	if c.accept("T") {
		clock = c.rest
		c.require(clock != "")
		for _, unit := range [...]string{"H", "M", "S"} {
			part := c
			part.digits(1, unbounded)
			if unit == "S" && part.accept(".") {
				part.digits(1, 9)
			}
			if part.accept(unit) {
				c = part
			}
		}
	}
	return fmt.Sprintf("%s%dh%s", sign, 24*days, strings.ToLower(clock)), c.done()
}

// AppendDuration prints a number of ticks as seconds in ISO 8601: PT90S, -PT1.25S.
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
