package reader_test

import (
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// variantFile stores each row's variant in a column and as the one element of a list, shredded for the shape of like.
func variantFile(rng *rand.Rand, like any, models []any, options func(*vector.Schema) testfile.Options) []byte {
	stored := field("variant", testfile.ShreddedType(like))
	stored.Nullable = true
	schema := schemaOf(field("n", int64Type), stored, field("list", vector.Type{Kind: vector.KindList, Fields: []vector.Field{stored}}))
	encoder := testfile.NewVariantEncoder(rng)
	rows := makeRows(len(models), func(i int) []any {
		if models[i] == nil && i%2 == 0 {
			return []any{int64(i), nil, []any{nil}}
		}
		value := encoder.Shred(models[i], like)
		return []any{int64(i), value, []any{value}}
	})
	opts := options(schema)
	opts.BendFooter = testfile.MarkVariants
	return testfile.Write(schema, rows, opts)
}

// randomVariantPath follows a model for some steps, and returns them as an operand and as a function of any model.
func randomVariantPath(rng *rand.Rand, o filter.Operand, model any) (_ filter.Operand, find func(model any) any) {
	var step func(any) any
	if fields, _ := model.(map[string]any); len(fields) > 0 {
		name := slices.Sorted(maps.Keys(fields))[rng.IntN(len(fields))]
		o, step = o.Field(name), func(model any) any {
			fields, _ := model.(map[string]any)
			return fields[name]
		}
	} else if elements, _ := model.([]any); len(elements) > 0 {
		index := rng.IntN(2)
		o, step = o.At(index), func(model any) any {
			if elements, _ := model.([]any); index < len(elements) {
				return elements[index]
			}
			return nil
		}
	} else {
		return o, func(model any) any { return model }
	}
	if rng.IntN(8) == 0 {
		return o, step
	}
	o, rest := randomVariantPath(rng, o, step(model))
	return o, func(model any) any { return rest(step(model)) }
}

func kindOfValue(value any) string {
	switch value.(type) {
	case bool:
		return "bool"
	case string:
		return "string"
	case []byte, [16]byte:
		return "bytes"
	case time.Time:
		return "instant"
	case time.Duration:
		return "time"
	default:
		return "number"
	}
}

// comparedInVariant follows the manual's rules for a literal against each type of number.
func comparedInVariant(found, literal any, signs ...int) truth {
	p, isPrimitive := found.(testfile.Primitive)
	if !isPrimitive || literal == nil || kindOfValue(p.Value) != kindOfValue(literal) {
		return unknown
	}
	value := p.Value
	if id, ok := value.([16]byte); ok {
		value = id[:]
	}
	_, isFloat := floatOf(value)
	switch x, isDouble := literal.(filter.Double); {
	case kindOfValue(value) != "number":
	case isDouble && (isFloat || math.IsNaN(float64(x)) || math.IsInf(float64(x), 0)):
		return comparedColumns(value, float64(x), signs...)
	case isDouble:
		exact := new(big.Rat).SetFloat64(float64(x))
		if _, isDecimal := value.(vector.Decimal); isDecimal {
			exact.SetString(strconv.FormatFloat(float64(x), 'e', -1, 64))
		}
		return truthOf(slices.Contains(signs, ratOf(value).Cmp(exact)))
	case p.ID == 14:
		literal, _ = ratOf(literal).Float32()
	case isFloat:
		literal, _ = ratOf(literal).Float64()
	}
	return compared(value, literal, signs...)
}

func variantLiteral(found any) any {
	p, _ := found.(testfile.Primitive)
	if x, isFloat := floatOf(p.Value); isFloat {
		return filter.Double(x)
	}
	if id, ok := p.Value.([16]byte); ok {
		return id[:]
	}
	return p.Value
}

func TestVariantPathsAgreeWithAPlainEvaluator(t *testing.T) {
	t.Parallel()
	var numPruned int64
	eachSeed(t, 120, func(t *testing.T, rng *rand.Rand) {
		like := testfile.RandomVariant(rng, 3, []any{nil, object{}, object{}, []any{object{}}}[rng.IntN(4)])
		models := make([]any, 1+rng.IntN(150))
		for i := range models {
			models[i] = testfile.RandomVariant(rng, 3, like)
		}
		f := open(t, variantFile(rng, like, models, func(s *vector.Schema) testfile.Options { return testfile.RandomOptions(rng, s) }))
		rows, some := makeRows(len(models), func(i int) []any { return []any{int64(i)} }), func() any { return models[rng.IntN(len(models))] }
		for range 12 {
			roots := []filter.Operand{filter.Col("variant"), filter.Col("variant"), filter.Col("list").At(0), filter.Col("v")}
			root := rng.IntN(len(roots))
			o, find := randomVariantPath(rng, roots[root].Variant(), some())
			a, b, c := variantLiteral(find(some())), variantLiteral(find(some())), comparisons[rng.IntN(len(comparisons))]
			p, eval := c.make(o, a), func(v any) truth { return comparedInVariant(v, a, c.signs...) }
			switch rng.IntN(6) {
			case 0:
				p, eval = o.IsNull(), func(v any) truth { return truthOf(v == nil) }
			case 1:
				p, eval = o.In(a, b), func(v any) truth { return max(comparedInVariant(v, a, 0), comparedInVariant(v, b, 0)) }
			case 2:
				p, eval = o.EqNullSafe(a), func(v any) truth { return truthOf(v == nil && a == nil || comparedInVariant(v, a, 0) == yes) }
			}
			if root == 3 {
				p = filter.Exists("list", "v", p)
			}
			want, from := yes, rng.IntN(len(models))*rng.IntN(2)
			if rng.IntN(2) == 0 {
				p, want = filter.Not(p), no
			}
			opts := randomBatching(rng)
			opts.Columns, opts.Filter = []string{"n"}, where(t, filter.And(filter.Ge("n", from), p).String()).Filter
			t.Log(opts.Filter)
			indexes := chosen(opts, len(rows), func(i int) bool { return i >= from && eval(find(models[i])) == want })
			_, stats, _ := scanRows(f, opts)
			numPruned += stats.RowGroupsSkippedByDictionaries
			for _, opts.DisablePruning = range []reader.Pruning{0, reader.PruneAll} {
				wantChosen(t, f, opts, rows, indexes)
			}
		}
	})
	if !testing.Short() && numPruned == 0 {
		t.Error("no dictionary ever ruled a row group out")
	}
}

func TestAShreddedPathReadsAndPrunesByItsOwnColumns(t *testing.T) {
	model := func(n int) any {
		return object{"a": object{"b": testfile.Primitive{ID: 6, Value: int64(n)}}, "B": testfile.Primitive{ID: 16, Value: "other"}}
	}
	models := make([]any, 300)
	for i := range models {
		models[i] = model(i)
	}
	models[250] = object{"a": object{"b": testfile.Primitive{ID: 7, Value: 42.0}}} // not in the typed column
	f := open(t, variantFile(rand.New(rand.NewPCG(1, 0)), model(0), models, func(*vector.Schema) testfile.Options {
		return testfile.Options{RowGroupRows: 100, Default: testfile.ColumnOptions{Statistics: true}}
	}))
	opts := where(t, "variant:a.b = 42")
	opts.Columns = []string{"n"}
	// Each of two row groups has a page of n, of the metadata, and of the field's value and typed_value.
	if s := wantRows(t, f, opts, [][]any{{int64(42)}, {int64(250)}}); s.RowGroupsSkippedByStatistics != 1 || s.PagesRead != 8 {
		t.Errorf("%+v", s)
	}
}
