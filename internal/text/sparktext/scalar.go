package sparktext

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

// scalarText prints a value in the form of vector.Vector.Value that is not null, nested, a string or binary.
func scalarText(kind vector.Kind, value any) string {
	switch value := value.(type) {
	case vector.Float16:
		return floatText(float64(value.Float32()), 32)
	case float32:
		return floatText(float64(value), 32)
	case float64:
		return floatText(value, 64)
	case time.Time:
		return instantText(kind, value)
	case time.Duration, [16]byte:
		return strings.Trim(render.Scalar(vector.Type{Kind: kind, Unit: time.Nanosecond}, value), `"`)
	case vector.Interval:
		seconds := strconv.FormatFloat(float64(value.Millis)/1000, 'f', -1, 64)
		return fmt.Sprintf("%d months %d days %s seconds", value.Months, value.Days, seconds)
	default: // booleans, integers and decimals
		return fmt.Sprint(value)
	}
}

// floatText prints x as Java does: 100.0, 1.0E7, 1.0E-4.
func floatText(x float64, bitSize int) string {
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x):
		return "NaN"
	case math.IsInf(x, 1):
		return "Infinity"
	case math.IsInf(x, -1):
		return "-Infinity"
	case x == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		return shortestWithPoint(x, 'f', bitSize)
	default:
		digits, exponent, _ := strings.Cut(shortestWithPoint(x, 'E', bitSize), "E")
		power, _ := strconv.Atoi(exponent)
		return digits + "E" + strconv.Itoa(power)
	}
}

// shortestWithPoint prints the shortest digits that include a fraction. If it has to add a
// digit, it formats x again, as that digit is not always 0: 4.9E-324.
func shortestWithPoint(x float64, format byte, bitSize int) string {
	if shortest := strconv.FormatFloat(x, format, -1, bitSize); strings.Contains(shortest, ".") {
		return shortest
	}
	return strconv.FormatFloat(x, format, 1, bitSize)
}

func instantText(kind vector.Kind, t time.Time) string {
	sign := ""
	if t.UTC().Year() > 9999 {
		sign = "+"
	}
	if kind == vector.KindDate && scalar.IsMidnight(t) {
		return sign + scalar.FormatDate(t)
	}
	return sign + scalar.FormatInstant(t)
}
