package tool

import (
	"math"
	"strconv"
	"unicode/utf8"
)

// appendBar draws a fraction in width columns, to an eighth of one.
func appendBar(buf []byte, fraction float64, width int) []byte {
	eighths := int(math.Round(fraction * float64(8*width)))
	for range width {
		if filled := min(eighths, 8); filled > 0 {
			buf = utf8.AppendRune(buf, '█'+rune(8-filled)) // the narrower blocks follow the full one
		} else {
			buf = append(buf, ' ')
		}
		eighths -= 8
	}
	return buf
}

// appendSize prints a number of bytes as people read it, as in "1.5 MiB".
func appendSize(buf []byte, size float64) []byte {
	unit, decimals := "B", 0
	for _, larger := range [...]string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if size >= 1000 {
			size, unit, decimals = size/1024, larger, 1
		}
	}
	return append(append(strconv.AppendFloat(buf, size, 'f', decimals, 64), ' '), unit...)
}
