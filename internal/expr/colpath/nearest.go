package colpath

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/vector"
)

// maxCompared bounds the bytes of a name, as a comparison is quadratic in them.
const maxCompared = 128

// Suggestion returns the end of an error about a name that no field has:
// `; did you mean "price"?`, or "" if none is near.
//
// A field is near if a third of the name's letters or fewer are wrong, or if it
// holds the whole name, as l_tax does tax. Case and underscores do not count.
func Suggestion(name string, fields []vector.Field) string {
	if len(name) > maxCompared {
		return ""
	}
	typed := letters(name)
	length := utf8.RuneCountInString(typed)
	nearest, least := "", maxCompared
	for i := range fields {
		if len(fields[i].Name) > maxCompared {
			continue
		}
		known := letters(fields[i].Name)
		edits := countEdits([]rune(typed), []rune(known))
		if edits < least && (edits <= (length+1)/3 || length >= 3 && strings.Contains(known, typed)) {
			nearest, least = fields[i].Name, edits
		}
	}
	if nearest == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", nearest)
}

func letters(name string) string { return Fold(strings.ReplaceAll(name, "_", "")) }

// countEdits returns the edit distance from a to b, in insertions, deletions, substitutions and swaps of neighbours.
func countEdits(a, b []rune) int {
	// Only the last three rows of the distance matrix are kept.
	var rows [3][maxCompared + 1]int
	older, old, row := &rows[0], &rows[1], &rows[2]
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(row[j], old[j+1], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
