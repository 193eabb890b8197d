package adapt_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// evolved draws a type that every value of t can be read as.
func evolved(rng *rand.Rand, t vector.Type) vector.Type {
	wider := func(wholeDigits, scale int) vector.Type {
		scale += rng.IntN(1 + pick(rng, min(2, 76-wholeDigits-scale), 76-wholeDigits-scale))
		return decimal(pick(rng, wholeDigits+scale, 76-rng.IntN(77-wholeDigits-scale)), scale)
	}
	switch t.Kind {
	case vector.KindStruct:
		var fields []vector.Field
		for _, i := range rng.Perm(len(t.Fields)) {
			if f := t.Fields[i]; rng.IntN(4) > 0 {
				fields = append(fields, field(pick(rng, f.Name, strings.ToUpper(f.Name)), evolved(rng, f.Type)))
			}
		}
		if rng.IntN(3) == 0 {
			fields = append(fields, field("added", testfile.RandomSchema(rng).Fields[0].Type))
		}
		return structOf(fields...)
	case vector.KindList:
		return listOf(evolved(rng, t.Fields[0].Type))
	case vector.KindMap:
		return mapOf(evolved(rng, t.Fields[0].Type), evolved(rng, t.Fields[1].Type))
	case vector.KindInt8, vector.KindUint8:
		return pick(rng, t, i16, i32, i64, f64, wider(10, 0))
	case vector.KindInt16, vector.KindUint16:
		return pick(rng, t, i32, i64, f64, wider(10, 0))
	case vector.KindInt32:
		return pick(rng, t, i64, f64, date, wider(10, 0))
	case vector.KindUint32, vector.KindInt64:
		return pick(rng, t, i64, wider(20, 0))
	case vector.KindUint64:
		return pick(rng, t, wider(20, 0))
	case vector.KindFloat32:
		return pick(rng, t, f64)
	case vector.KindDecimal:
		return wider(t.Precision-t.Scale, t.Scale)
	case vector.KindString, vector.KindBinary, vector.KindFixedBinary:
		return pick(rng, t, text, binary)
	case vector.KindDate:
		return pick(rng, t, i32, vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond})
	case vector.KindTime:
		return vector.Type{Kind: t.Kind, Unit: pick(rng, time.Nanosecond, time.Microsecond, time.Millisecond)}
	case vector.KindTimestamp:
		return pick(rng, i64, millis, vector.Type{Kind: t.Kind, Unit: max(t.Unit, pick(rng, time.Nanosecond, time.Microsecond))})
	default:
		return t
	}
}

func TestEvolvedScansAgreeWithPlainCode(t *testing.T) {
	for seed := range testfile.Seeds(400) {
		rng := rand.New(rand.NewPCG(seed, 1))
		stored := testfile.RandomSchema(rng)
		storedRows := testfile.RandomRows(rng, stored, 1+rng.IntN(200))
		f := open(testfile.Write(stored, storedRows, testfile.RandomOptions(rng, stored)))

		fromFile := evolved(rng, structOf(stored.Fields...))
		constant := testfile.RandomSchema(rng)
		r := adapt.Request{
			Schema:     adapt.Nullable(schemaOf(append(fromFile.Fields, field("k", constant.Fields[0].Type), field("meta", structOf(field("row_index", i64), field("name", text))))...)),
			RowIndexIn: "meta",
		}
		supplied := map[string]any{"k": testfile.RandomRows(rng, constant, 1)[0][0], "meta": map[string]any{"name": "a"}}
		rows := make([]map[string]any, len(storedRows))
		for i, values := range storedRows {
			row := map[string]any{}
			for j, value := range values {
				row[stored.Fields[j].Name] = value
			}
			rows[i] = convert(row, structOf(stored.Fields...), fromFile).(map[string]any)
			rows[i]["k"], rows[i]["meta"] = supplied["k"], map[string]any{"row_index": int64(i), "name": "a"}
		}

		c := condition{nil, func(map[string]any) truth { return yes }}
		for range 5 {
			r.Filter = c.where
			got, err := readSupplied(t, f, r, supplied, reader.Options{BatchSize: 1 + rng.IntN(150), KeepDictionaries: rng.IntN(2) == 0})
			if diff := testfile.Diff(passing(c, r.Schema, rows), got); err != nil || diff != "" {
				t.Fatalf("seed %d: %v %s\nstored:\n%v\nwanted:\n%v\nwhere %v", seed, err, diff, stored, r.Schema, c.where)
			}
			c = randomCondition(rng, structOf(r.Schema.Fields...), rows, rng.IntN(4))
		}
	}
}

func passing(c condition, schema *vector.Schema, rows []map[string]any) (passed [][]any) {
	for _, row := range rows {
		if c.eval(row) == yes {
			var values []any
			for _, f := range schema.Fields {
				values = append(values, row[f.Name])
			}
			passed = append(passed, values)
		}
	}
	return passed
}
