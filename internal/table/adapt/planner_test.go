package adapt_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// randomFile has the ids 0 to 9 under some name, position and type, and k as a constant, as a column, or not at all.
func randomFile(rng *rand.Rand) (schema *vector.Schema, rows [][]any, supplied map[string]any, k any) {
	k = []any{"x", "y", "z", nil}[rng.IntN(4)]
	idType, idOf := i64, func(id int) any { return int64(id) }
	if rng.IntN(2) == 0 {
		idType, idOf = i32, func(id int) any { return int32(id) }
	}
	schema = schemaOf()
	var others []any
	for i := range rng.IntN(8) {
		schema.Fields, others = append(schema.Fields, field(fmt.Sprint("other", i), i32)), append(others, int32(-1))
	}
	switch rng.IntN(3) {
	case 0:
		supplied = map[string]any{"k": k}
	case 1:
		schema.Fields, others = append(schema.Fields, field("k", text)), append(others, k)
	default:
		k = nil
	}
	schema.Fields = append(schema.Fields, field([]string{"id", "ID"}[rng.IntN(2)], idType))
	for id := range 10 {
		rows = append(rows, append(others[:len(others):len(others)], idOf(id)))
	}
	return schema, rows, supplied, k
}

func TestOnePlannerServesFilesOfAnySchemaAndConstants(t *testing.T) {
	planner := must(adapt.NewPlanner(adapt.Request{
		Schema: schemaOf(field("id", i64), field("k", text)),
		Filter: must(filter.Parse("k = 'x' OR id = 1 OR NOT (k != 'y' OR id < 7) OR (k IS NULL AND id = 3)")),
	}))
	var workers sync.WaitGroup
	for seed := range uint64(3) {
		workers.Go(func() {
			rng := rand.New(rand.NewPCG(seed, 0))
			for range 150 {
				schema, rows, supplied, k := randomFile(rng)
				var got, want [][]any
				for id := range int64(10) {
					if k == "x" || id == 1 || k == "y" && id >= 7 || k == nil && id == 3 {
						want = append(want, []any{id, k})
					}
				}
				f := open(testfile.Write(schema, rows, testfile.Options{}))
				plan := must(planner.Plan(f.Schema(), supplied))
				adapter := plan.NewAdapter()
				for batch, err := range f.Batches(t.Context(), plan.Options()) {
					for row := range must(adapter.Adapt(must(batch, err))).Rows() {
						got = append(got, row.Values())
					}
				}
				if diff := testfile.Diff(want, got); diff != "" {
					t.Errorf("%v with %v: %s", schema, supplied, diff)
				}
			}
		})
	}
	workers.Wait()
}

func TestFilesThatStoreAColumnAlikeShareTheirFilter(t *testing.T) {
	planner := must(adapt.NewPlanner(adapt.Request{
		Schema: schemaOf(field("id", i64), field("k", text)),
		Filter: must(filter.Parse("k = 'x' OR id = 1 OR id > 5")),
	}))
	pushed := func(k string, fields ...vector.Field) *filter.Predicate {
		return must(planner.Plan(schemaOf(fields...), map[string]any{"k": k})).Options().Filter
	}
	first := pushed("a", field("ID", i32))
	if first.String() != "ID = 1 OR ID > 5" || pushed("b", field("other", text), field("ID", i32)) != first {
		t.Errorf("%v was translated again", first)
	}
}
