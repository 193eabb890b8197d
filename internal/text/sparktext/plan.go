package sparktext

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/vector"
)

const (
	maxColumns      = 25
	maxDetailLength = 100
)

// A Column is an output of a plan's node. Its ID tells it from others of the same name.
type Column struct {
	Field *vector.Field
	ID    int64
}

// String returns the name and the ID, with an L after that of a long: id#0L.
func (c Column) String() string {
	suffix := ""
	if namesOf(&c.Field.Type).tree == "long" {
		suffix = "L"
	}
	return fmt.Sprintf("%s#%d%s", escape(c.Field.Name), c.ID, suffix)
}

// Columns lists the first 25 columns in brackets, and counts the rest: [id#0L,k#1].
func Columns(columns []Column, separator string) string {
	var items []string
	for _, column := range columns[:min(len(columns), maxColumns)] {
		items = append(items, column.String())
	}
	if rest := len(columns) - maxColumns; rest > 0 {
		items = append(items, fmt.Sprintf("... %d more fields", rest))
	}
	return bracket(items, separator)
}

// Details lists a node's properties in the order of their keys, with each
// value cut to 100 characters: "Batched: true, Format: Parquet".
func Details(pairs map[string]string) string {
	items := slices.Sorted(maps.Keys(pairs))
	for i, key := range items {
		items[i] = escape(key) + ": " + abbreviate(pairs[key], maxDetailLength)
	}
	return strings.Join(items, ", ")
}
