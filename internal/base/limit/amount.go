package limit

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var amountSyntax = regexp.MustCompile(`^(\d+) ?([kmgt]?)(?:i?b)?$`)

// ParseAmount reads a count or a size, such as 100 or 128MB. Each unit is 1024 of the one before it.
func ParseAmount(text string) (int64, error) {
	if m := amountSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); m != nil {
		shift := 10 * strings.Index(" kmgt", m[2])
		if n, err := strconv.ParseInt(m[1], 10, 64); err == nil && n <= math.MaxInt64>>shift {
			return n << shift, nil
		}
	}
	return 0, errors.New("want a whole number, 0 or more, with k, m, g or t after it if you like")
}
