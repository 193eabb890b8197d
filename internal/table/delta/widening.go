package delta

import (
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
)

var (
	widerTypes = map[string][]string{
		"byte": {"short", "integer", "long", "double"}, "short": {"integer", "long", "double"}, "integer": {"long", "double"},
		"float": {"double"}, "date": {"timestamp_ntz"},
	}
	integerDigits = map[string]int{"byte": 3, "short": 5, "integer": 10, "long": 19}
)

// checkTypeChanges refuses a field that has had a type which does not widen to the next. The statistics
// and partition values of older files could be misread, even by a query that opens none of them.
func checkTypeChanges(annotations object) error {
	changes, _ := annotations["delta.typeChanges"].([]any)
	for _, node := range changes {
		change, _ := node.(object)
		from, _ := change["fromType"].(string)
		to, _ := change["toType"].(string)
		if !widens(from, to) {
			return errs.Unsupported("the change of its type from %.80q to %.80q is not supported", from, to)
		}
	}
	return nil
}

func widens(from, to string) bool {
	if from == to || from == "void" || isText(from) && isText(to) || slices.Contains(widerTypes[from], to) {
		return true
	}
	oldPrecision, oldScale, wasExact := parseDecimalType(from)
	if digits, ok := integerDigits[from]; ok {
		oldPrecision, wasExact = digits, true
	}
	precision, scale, isDecimal := parseDecimalType(to)
	return wasExact && isDecimal && scale >= oldScale && precision-scale >= oldPrecision-oldScale
}

// isText reports whether a type is stored as a string. Spark has recorded changes among those.
func isText(name string) bool {
	name, _, _ = strings.Cut(name, "(")
	return name == "string" || name == "char" || name == "varchar"
}
