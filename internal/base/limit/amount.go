package limit

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// ParseAmount reads a count or a size, such as 100 or 128MB. Each unit is 1024 of the one before it.
func ParseAmount(text string) (int64, error) {
	digits, unit := scalar.CutDigits(strings.ToLower(strings.TrimSpace(text)))
	unit = strings.TrimPrefix(unit, " ")
	if prefix, isBytes := strings.CutSuffix(unit, "b"); isBytes {
		unit = strings.TrimSuffix(prefix, "i")
	}
	shift, isUnit := map[string]int{"": 0, "k": 10, "m": 20, "g": 30, "t": 40}[unit]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !isUnit || n > math.MaxInt64>>shift {
		return 0, errors.New("want a whole number, 0 or more, with k, m, g or t after it if you like")
	}
	return n << shift, nil
}
