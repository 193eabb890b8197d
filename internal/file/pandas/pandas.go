// Package pandas reads the range indexes that pandas describes in a footer, in place of storing their values:
//
//	{"index_columns": [{"kind": "range", "name": "id", "start": 100, "stop": 106, "step": 2}], "columns": …}
package pandas

import (
	"errors"
	"strconv"
	"strings"
)

// Key is the key of pandas' description in a footer's key-value metadata.
const Key = "pandas"

// A RangeIndex has the value Start + i×Step in row i. All its values fit in an int64.
type RangeIndex struct {
	Name        string
	Start, Step int64
}

// At returns the value in a row. The product may wrap around, and the sum then wraps back.
func (r *RangeIndex) At(row int64) int64 { return r.Start + row*r.Step }

// RangeIndexes returns the range indexes that have a name and exactly numRows values. The
// length is checked because metadata is often copied unchanged to a subset of the rows.
// Unreadable entries are left out.
func RangeIndexes(description string, numRows int64) (indexes []RangeIndex) {
	if !strings.HasSuffix(trimSpace(description), "}") {
		return nil
	}
	// A level that is stored is a string, the name of its column, and so has no kind.
	for level := range elements(member(description, "index_columns")) {
		start, errStart := strconv.ParseInt(member(level, "start"), 10, 64)
		stop, errStop := strconv.ParseInt(member(level, "stop"), 10, 64)
		step, errStep := strconv.ParseInt(member(level, "step"), 10, 64)
		if unquote(member(level, "kind")) != "range" || errors.Join(errStart, errStop, errStep) != nil {
			continue
		}
		if name := nameOf(member(level, "name")); name != "" && step != 0 && length(start, stop, step) == uint64(numRows) {
			indexes = append(indexes, RangeIndex{name, start, step})
		}
	}
	return indexes
}

// length is that of Python's range. Distances are unsigned, since they can pass an int64.
func length(start, stop, step int64) uint64 {
	switch {
	case step > 0 && start < stop:
		return (uint64(stop-start)-1)/uint64(step) + 1
	case step < 0 && start > stop:
		return (uint64(start-stop)-1)/uint64(-step) + 1
	default:
		return 0
	}
}

// nameOf spells a name as pyarrow does for an index that it stores, or returns "" for none.
func nameOf(name string) string {
	var tuple []string
	for part := range elements(name) {
		tuple = append(tuple, "'"+scalarName(part)+"'")
	}
	switch len(tuple) {
	case 0:
		return scalarName(name)
	case 1:
		return "(" + tuple[0] + ",)"
	default:
		return "(" + strings.Join(tuple, ", ") + ")"
	}
}

func scalarName(name string) string {
	switch _, err := strconv.ParseFloat(name, 64); {
	case err == nil:
		return name
	case name == "true":
		return "True"
	case name == "false":
		return "False"
	default:
		return unquote(name)
	}
}
