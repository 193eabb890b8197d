package adapt_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/vector"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// convert is the reference implementation of reading a value of one type as another. It needs a value that fits.
func convert(value any, from, to vector.Type) any {
	switch value := value.(type) {
	case nil:
		return nil
	case []any:
		list := []any{}
		for _, element := range value {
			list = append(list, convert(element, from.Fields[0].Type, to.Fields[0].Type))
		}
		return list
	case []vector.MapEntry:
		entries := []vector.MapEntry{}
		for _, e := range value {
			entries = append(entries, vector.MapEntry{
				Key: convert(e.Key, from.Fields[0].Type, to.Fields[0].Type), Value: convert(e.Value, from.Fields[1].Type, to.Fields[1].Type),
			})
		}
		return entries
	case map[string]any:
		fields := map[string]any{}
		for _, wanted := range to.Fields {
			fields[wanted.Name] = nil
			for _, stored := range from.Fields {
				if strings.EqualFold(stored.Name, wanted.Name) {
					fields[wanted.Name] = convert(value[stored.Name], stored.Type, wanted.Type)
				}
			}
		}
		return fields
	case time.Time:
		switch to.Kind {
		case vector.KindInt32:
			return int32(value.Unix() / 86400)
		case vector.KindInt64:
			return value.Unix()*int64(time.Second/from.Unit) + int64(value.Nanosecond())/int64(from.Unit)
		default:
			return value.Truncate(to.Unit)
		}
	case time.Duration:
		return value.Truncate(to.Unit)
	}
	switch to.Kind {
	case vector.KindDecimal:
		return number(ratOf(value).FloatString(to.Scale))
	case from.Kind:
		return value
	case vector.KindDate:
		return time.Unix(int64(value.(int32))*86400, 0).UTC()
	default:
		samples := map[vector.Kind]any{
			vector.KindInt16: int16(0), vector.KindInt32: int32(0), vector.KindInt64: int64(0),
			vector.KindFloat64: 0.0, vector.KindString: "", vector.KindBinary: []byte{},
		}
		return reflect.ValueOf(value).Convert(reflect.TypeOf(samples[to.Kind])).Interface()
	}
}

func ratOf(value any) *big.Rat {
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return new(big.Rat).SetInt64(v.Int())
	case v.CanUint():
		return new(big.Rat).SetUint64(v.Uint())
	default:
		return value.(vector.Decimal).Rat()
	}
}

// compare orders two values of one type as a filter does.
func compare(a, b any) int {
	switch a := a.(type) {
	case string:
		return strings.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case time.Time:
		return a.Compare(b.(time.Time))
	case float32:
		return compare(float64(a), float64(b.(float32)))
	case float64:
		if math.IsNaN(a) || math.IsNaN(b.(float64)) {
			return cmp.Compare(b.(float64), a) // which puts NaN first
		}
		return cmp.Compare(a, b.(float64))
	default:
		return ratOf(a).Cmp(ratOf(b))
	}
}

// A truth is ordered so that AND is the least of its operands, and OR the greatest.
type truth int

const (
	no truth = iota - 1
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// A condition is a filter with its reference implementation.
type condition struct {
	where *filter.Predicate
	eval  func(row map[string]any) truth
}

func randomCondition(rng *rand.Rand, t vector.Type, rows []map[string]any, depth int) condition {
	if depth == 0 || rng.IntN(4) == 0 {
		return randomTest(rng, t, rows)
	}
	a, b := randomCondition(rng, t, rows, depth-1), randomCondition(rng, t, rows, depth-1)
	return pick(rng,
		condition{filter.And(a.where, b.where), func(row map[string]any) truth { return min(a.eval(row), b.eval(row)) }},
		condition{filter.Or(a.where, b.where), func(row map[string]any) truth { return max(a.eval(row), b.eval(row)) }},
		condition{filter.Not(a.where), func(row map[string]any) truth { return -a.eval(row) }})
}

func randomTest(rng *rand.Rand, t vector.Type, rows []map[string]any) condition {
	var path []string
	for len(path) == 0 || t.Kind == vector.KindStruct && len(t.Fields) > 0 && rng.IntN(5) > 0 {
		f := pick(rng, t.Fields...)
		path, t = append(path, f.Name), f.Type
	}
	name := strings.Join(path, ".")
	valueIn := func(row map[string]any) (value any) {
		for _, part := range path {
			value = row[part]
			row, _ = value.(map[string]any)
		}
		return value
	}
	test := func(where *filter.Predicate, passes func(value any) bool) condition {
		return condition{where, func(row map[string]any) truth {
			if value := valueIn(row); value != nil {
				return truthOf(passes(value))
			}
			return maybe
		}}
	}
	choices := []condition{{filter.IsNull(name), func(row map[string]any) truth { return truthOf(valueIn(row) == nil) }}}
	if len(t.Fields) == 0 {
		choices = append(choices, test(filter.Func(name, matchOdd), isOdd))
	}
	unordered := []vector.Kind{vector.KindBool, vector.KindFloat16, vector.KindUUID, vector.KindInterval, vector.KindList, vector.KindMap, vector.KindStruct}
	if literal := valueIn(pick(rng, rows...)); literal != nil && !slices.Contains(unordered, t.Kind) {
		choices = append(choices,
			test(filter.Eq(name, literal), func(value any) bool { return compare(value, literal) == 0 }),
			test(filter.Le(name, literal), func(value any) bool { return compare(value, literal) <= 0 }),
			test(filter.Ge(name, literal), func(value any) bool { return compare(value, literal) >= 0 }))
	}
	if t.Kind == vector.KindString {
		choices = append(choices, test(filter.Like(name, "%a%"), func(value any) bool { return strings.Contains(value.(string), "a") }))
	}
	return pick(rng, choices...)
}

// isOdd depends on a value's Go type too, so it tells whether it was shown the converted one.
func isOdd(value any) bool { return len(fmt.Sprintf("%T %v", value, value))%2 == 1 }

func matchOdd(values vector.Vector, matches vector.Bitmap) error {
	for i := range values.Len() {
		if isOdd(values.Value(i)) {
			matches.Set(i)
		}
	}
	return nil
}
