// Package filter builds the predicates that choose a scan's rows.
//
// Make one with [Parse], or with the constructors:
//
//	filter.Parse("day >= ? AND quantity < 24", day)
//	filter.And(filter.Ge("day", day), filter.Lt("quantity", 24))
//
// A predicate names columns, but knows no schema: a scan checks names and types
// before it reads a page.
//
// # Meaning
//
// The meaning is SQL's. A test of a null is unknown, and so is its negation;
// a row passes only where the whole predicate is true. NaN equals itself and is
// above every number, and -0.0 equals 0.0. Strings compare by unsigned bytes.
// The time zone is UTC. Integers, decimals, dates and timestamps compare by
// exact value, even when a literal does not fit the column's type or unit.
// Against a floating column a number or a float64 is rounded to the column's
// width, unless that would make it infinite. A [Double] or a float32 never is.
//
// # Values
//
// Constructors and parameters take these Go values, and types defined on them:
//
//	nil                               NULL
//	bool                              a boolean column
//	integers, *big.Int, Number,       any numeric column
//	  vector.Decimal, floats, Double  (a float against a decimal is its shortest text)
//	string                            a string or binary column; parsed for a date,
//	                                  time, timestamp, duration or UUID column
//	[]byte, [16]byte                  a string, binary, fixed binary or UUID column
//	time.Time                         a date or timestamp column
//	time.Duration                     a time or duration column
//	Duration                          a duration column
//
// A pointer stands for what it points to, or for NULL.
//
// # Other tests
//
// An [Operand] reaches into lists, maps and variants, and can be compared with another.
// [Func] tests a column with your own code. To add a function to the language
// itself, follow the steps in the documentation of package internal/expr/eval.
package filter
