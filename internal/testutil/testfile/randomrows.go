package testfile

import (
	"math/rand/v2"
	"slices"

	"github.com/parqvec/parqvec/vector"
)

// RandomRows draws rows for [Write]. Each field gets its own distribution: no nulls, some, stretches of
// them or only nulls; and values that are constant, few, many, in runs, or sorted either way. Extremes are
// frequent. Keys are distinct within a map. Rows may share the memory of their byte slices.
func RandomRows(rng *rand.Rand, schema *vector.Schema, numRows int) [][]any {
	rows := make([][]any, numRows)
	for i := range rows {
		rows[i] = make([]any, len(schema.Fields))
	}
	for i, field := range schema.Fields {
		next := fieldSource(rng, field, numRows)
		for _, row := range rows {
			row[i] = next()
		}
	}
	return rows
}

// A source gives the successive values of one field.
type source func() any

func fieldSource(rng *rand.Rand, field vector.Field, numRows int) source {
	next := typeSource(rng, field.Type, numRows)
	if !field.Nullable {
		return next
	}
	share := pick(rng, 0, 0, 0.02, 0.1, 0.1, 0.3, 0.5, 0.5, 0.9, 1)
	isNull := inRuns(rng, pick(rng, 1, 1, 40), func() bool { return rng.Float64() < share })
	return func() any {
		if isNull() {
			return nil
		}
		return next()
	}
}

func typeSource(rng *rand.Rand, t vector.Type, numRows int) source {
	children := make([]source, len(t.Fields))
	for i, field := range t.Fields {
		children[i] = fieldSource(rng, field, numRows)
	}
	switch t.Kind {
	case vector.KindStruct:
		return func() any {
			fields := make(map[string]any, len(children))
			for i, next := range children {
				fields[t.Fields[i].Name] = next()
			}
			return fields
		}
	case vector.KindList:
		return func() any {
			list := make([]any, randomLength(rng))
			for i := range list {
				list[i] = children[0]()
			}
			return list
		}
	case vector.KindMap:
		return mapSource(rng, t.Fields[0].Type, children[0], children[1])
	default:
		return leafSource(rng, t, numRows)
	}
}

func mapSource(rng *rand.Rand, keyType vector.Type, nextKey, nextValue source) source {
	compare := comparer(keyType)
	return func() any {
		entries := []vector.MapEntry{}
		for range randomLength(rng) {
			key := nextKey()
			if !slices.ContainsFunc(entries, func(e vector.MapEntry) bool { return compare(e.Key, key) == 0 }) {
				entries = append(entries, vector.MapEntry{Key: key, Value: nextValue()})
			}
		}
		return entries
	}
}

func randomLength(rng *rand.Rand) int {
	if oneIn(rng, 100) {
		return rng.IntN(70)
	}
	return rng.IntN(4)
}

func leafSource(rng *rand.Rand, t vector.Type, numRows int) source {
	draw := valueSource(rng, t)
	if oneIn(rng, 3) {
		return inRuns(rng, pick(rng, 1, 1, 30), draw)
	}
	pool := make([]any, pick(rng, 1, 2+rng.IntN(6), 8+rng.IntN(60), numRows+1, numRows+1))
	for i := range pool {
		pool[i] = draw()
	}
	if oneIn(rng, 2) {
		return inRuns(rng, pick(rng, 1, 1, 30), func() any { return pick(rng, pool...) })
	}
	slices.SortStableFunc(pool, comparer(t))
	if oneIn(rng, 3) {
		slices.Reverse(pool)
	}
	// The pool is spread over the rows. A leaf in a list has more values, and starts again.
	taken, period := int64(-1), int64(max(numRows, 1))
	return func() any {
		taken++
		return pool[taken%period*int64(len(pool))/period]
	}
}

// inRuns repeats each result of draw up to longest times.
func inRuns[T any](rng *rand.Rand, longest int, draw func() T) func() T {
	var value T
	left := 0
	return func() T {
		if left == 0 {
			value, left = draw(), 1+rng.IntN(longest)
		}
		left--
		return value
	}
}

func comparer(t vector.Type) func(a, b any) int {
	s := storageOf(t, &ColumnOptions{})
	return func(a, b any) int { return s.compare(s.encode(a), s.encode(b)) }
}
