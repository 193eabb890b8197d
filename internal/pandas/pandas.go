// Package pandas reads the range indexes that pandas describes in a footer, in place of storing their values:
//
//	{"index_columns": [{"kind": "range", "name": "id", "start": 100, "stop": 106, "step": 2}], "columns": …}
package pandas

import (
	"encoding/json"
	"strings"
)

// Key is that of the description among a footer's key-value metadata.
const Key = "pandas"

// A RangeIndex has the value Start + i×Step in row i. All its values fit in an int64.
type RangeIndex struct {
	Name        string
	Start, Step int64
}

// At returns the value in a row. The product may wrap around, and the sum then wraps back.
func (r *RangeIndex) At(row int64) int64 { return r.Start + row*r.Step }

// RangeIndexes returns those that have a name and numRows values. Metadata is often
// copied to a part of its table, where it is wrong. What cannot be read is left out.
func RangeIndexes(description string, numRows int64) []RangeIndex {
	if !strings.HasSuffix(strings.TrimSpace(description), "}") {
		return nil
	}
	// The description grows with the columns. So all of it is parsed only if the key may
	// lie deeper down, among a user's attributes, and there may be an index to lose.
	const key = `index_columns":` // a search for its opening quote would stop at every string
	before, value, _ := strings.Cut(description, key)
	var levels []json.RawMessage
	if json.NewDecoder(strings.NewReader(value)).Decode(&levels) == nil {
		indexes := usable(levels, numRows)
		if isFirstKey := before == `{"`; isFirstKey || len(indexes) == 0 && !strings.Contains(value, key) {
			return indexes
		}
	}
	return parseWhole(description, numRows)
}

func parseWhole(description string, numRows int64) []RangeIndex {
	var whole struct {
		Levels []json.RawMessage `json:"index_columns"`
	}
	if json.Unmarshal([]byte(description), &whole) != nil {
		return nil
	}
	return usable(whole.Levels, numRows)
}

// usable picks from the levels of an index. One that is stored is a string, the name of its column.
func usable(levels []json.RawMessage, numRows int64) (indexes []RangeIndex) {
	for _, text := range levels {
		var level struct {
			Kind              string
			Name              json.RawMessage
			Start, Stop, Step *int64
		}
		if json.Unmarshal(text, &level) != nil || level.Kind != "range" || level.Start == nil || level.Stop == nil || level.Step == nil {
			continue
		}
		name := nameOf(level.Name)
		if name != "" && *level.Step != 0 && length(*level.Start, *level.Stop, *level.Step) == uint64(numRows) {
			indexes = append(indexes, RangeIndex{name, *level.Start, *level.Step})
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
func nameOf(name json.RawMessage) string {
	var tuple []json.RawMessage
	if json.Unmarshal(name, &tuple) != nil || len(tuple) == 0 {
		return scalarName(name)
	}
	parts := make([]string, len(tuple))
	for i, part := range tuple {
		parts[i] = "'" + scalarName(part) + "'"
	}
	if len(parts) == 1 {
		return "(" + parts[0] + ",)"
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func scalarName(name json.RawMessage) string {
	var value any
	if json.Unmarshal(name, &value) != nil {
		return ""
	}
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return string(name)
	case bool:
		if value {
			return "True"
		}
		return "False"
	default:
		return ""
	}
}
