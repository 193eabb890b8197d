package reader_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/vector"
)

// This file draws predicates, each with a plain evaluator that works on one row of Go values.

// A truth is ordered so that AND is min and OR is max.
type truth int

const (
	no truth = iota
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

type condition struct {
	predicate *filter.Predicate
	eval      func(row []any) truth
}

// A target is a value that can be tested. Within a lambda, a row has the elements after its columns.
type target struct {
	name    string // "" unless it is a column or a variable, or is reached from one through structs
	operand filter.Operand
	typ     vector.Type
	get     func(row []any) any
}

func targetsOf(schema *vector.Schema) (all []target) {
	for i, f := range schema.Fields {
		all = append(all, target{f.Name, filter.Col(f.Name), f.Type, func(row []any) any { return row[i] }}.withFields()...)
	}
	return all
}

func (t target) withFields() []target {
	all := []target{t}
	for _, f := range t.typ.Fields {
		if t.typ.Kind != vector.KindStruct {
			break
		}
		field := target{"", t.operand.Field(f.Name), f.Type, func(row []any) any {
			fields, _ := t.get(row).(object)
			return fields[f.Name]
		}}
		if t.name != "" {
			field.name = t.name + "." + f.Name
		}
		all = append(all, field.withFields()...)
	}
	return all
}

func floatOf(value any) (float64, bool) {
	switch value := value.(type) {
	case vector.Float16:
		return float64(value.Float32()), true
	case float32:
		return float64(value), true
	case filter.Double:
		return float64(value), true
	}
	x, ok := value.(float64)
	return x, ok
}

func ratOf(value any) *big.Rat {
	if d, ok := value.(vector.Decimal); ok {
		return d.Rat()
	}
	r, _ := new(big.Rat).SetString(fmt.Sprint(value))
	return r
}

func compareValues(value, literal any) int {
	if x, ok := floatOf(value); ok {
		y, _ := floatOf(literal)
		return -cmp.Compare(-x, -y) // cmp.Compare puts NaN first
	}
	switch value := value.(type) {
	case bool:
		return cmp.Compare(truthOf(value), truthOf(literal.(bool)))
	case string:
		return strings.Compare(value, literal.(string))
	case []byte:
		return bytes.Compare(value, literal.([]byte))
	case [16]byte:
		other := literal.([16]byte)
		return bytes.Compare(value[:], other[:])
	case time.Time:
		return value.Compare(literal.(time.Time))
	case time.Duration:
		return cmp.Compare(value, literal.(time.Duration))
	default:
		return ratOf(value).Cmp(ratOf(literal))
	}
}

// nudge returns a literal near value, often one that the column cannot hold.
func nudge(rng *rand.Rand, value any) any {
	sign := rng.IntN(2)*2 - 1
	if x, ok := floatOf(value); ok {
		x = []float64{math.Nextafter(x, math.Inf(sign)), -x, x * 2, math.NaN(), math.Inf(sign), 0}[rng.IntN(6)]
		if _, isWide := value.(float64); !isWide {
			return filter.Double(x) // a plain number would be rounded to the column's width
		}
		return x
	}
	switch value := value.(type) {
	case bool:
		return !value
	case string:
		return (value + "\x00")[:rng.IntN(len(value)+2)]
	case []byte:
		return append(slices.Clone(value), 0xff)[:rng.IntN(len(value)+2)]
	case [16]byte:
		value[rng.IntN(16)]++
		return value
	case time.Time:
		return value.Add(time.Duration(sign) * []time.Duration{1, time.Microsecond, time.Millisecond, 24 * time.Hour}[rng.IntN(4)])
	case time.Duration:
		return min(max(value+time.Duration(sign), 0), 24*time.Hour-1)
	default:
		step, _ := new(big.Rat).SetString([]string{"1", "0.5", "1e-80", "1e19", "1e80"}[rng.IntN(5)])
		step.Mul(step, big.NewRat(int64(sign), 1))
		return filter.Number(step.Add(step, ratOf(value)).FloatString(80))
	}
}

type conditionMaker struct {
	rng     *rand.Rand
	rows    [][]any
	targets []target
}

func (m conditionMaker) literal(t target) any {
	for range 4 {
		if value := t.get(m.rows[m.rng.IntN(len(m.rows))]); value != nil && m.rng.IntN(3) == 0 {
			return nudge(m.rng, value)
		} else if value != nil {
			return value
		}
	}
	return nil
}

func (m conditionMaker) condition(depth int) condition {
	if depth == 0 || m.rng.IntN(3) == 0 {
		return m.test(m.targets[m.rng.IntN(len(m.targets))])
	}
	a, b := m.condition(depth-1), m.condition(depth-1)
	switch m.rng.IntN(5) {
	case 0:
		return condition{filter.Not(a.predicate), func(row []any) truth { return yes - a.eval(row) }}
	case 1, 2:
		return condition{filter.Or(a.predicate, b.predicate), func(row []any) truth { return max(a.eval(row), b.eval(row)) }}
	default:
		return condition{filter.And(a.predicate, b.predicate), func(row []any) truth { return min(a.eval(row), b.eval(row)) }}
	}
}

func compared(value, literal any, signs ...int) truth {
	if value == nil || literal == nil {
		return unknown
	}
	return truthOf(slices.Contains(signs, compareValues(value, literal)))
}

func (m conditionMaker) test(t target) condition {
	on := func(p *filter.Predicate, eval func(value any) truth) condition {
		return condition{p, func(row []any) truth { return eval(t.get(row)) }}
	}
	if c, ok := m.compound(t); ok {
		return c
	}
	choice := m.rng.IntN(14)
	if len(t.typ.Fields) > 0 || t.typ.Kind == vector.KindInterval {
		choice %= 3
	}
	if choice == 2 && (t.name == "" || len(t.typ.Fields) > 0 && m.inLambda()) {
		choice = 0
	}
	switch choice {
	case 0:
		return on(t.operand.IsNull(), func(v any) truth { return truthOf(v == nil) })
	case 1:
		return on(filter.Not(t.operand.IsNull()), func(v any) truth { return truthOf(v != nil) })
	case 2:
		return on(filter.Func(t.name, matchOdd), func(v any) truth {
			if v == nil {
				return unknown
			}
			return truthOf(isOdd(v))
		})
	}
	a, b := m.literal(t), m.literal(t)
	if text, ok := a.(string); ok && m.rng.IntN(2) == 0 {
		pattern, expression := m.pattern(text)
		p := t.operand.Like(pattern)
		switch m.rng.IntN(4) {
		case 0:
			p, expression = t.operand.ILike(strings.ToUpper(pattern)), regexp.MustCompile("(?i)"+expression.String())
		case 1:
			expression = regexp.MustCompile(strings.Replace(expression.String(), "^", "", m.rng.IntN(2)))
			p = t.operand.RLike(expression.String())
		}
		return on(p, func(v any) truth {
			if v == nil {
				return unknown
			}
			return truthOf(expression.MatchString(v.(string)))
		})
	}
	switch choice {
	case 3:
		return on(t.operand.EqNullSafe(a), func(v any) truth { return truthOf(v == nil && a == nil || compared(v, a, 0) == yes) })
	case 4:
		return on(t.operand.Between(a, b), func(v any) truth { return min(compared(v, a, 0, 1), compared(v, b, -1, 0)) })
	case 5, 6:
		list := make([]any, []int{0, 1, 3, 40, eval.LongList}[m.rng.IntN(5)])
		for i := range list {
			list[i] = m.literal(t)
		}
		return on(t.operand.In(list...), func(v any) (found truth) {
			for _, literal := range list {
				found = max(found, compared(v, literal, 0))
			}
			return found
		})
	}
	c := comparisons[choice-7]
	return on(c.make(t.operand, a), func(v any) truth { return compared(v, a, c.signs...) })
}

var comparisons = []struct {
	make  func(filter.Operand, any) *filter.Predicate
	signs []int
}{
	{filter.Operand.Eq, []int{0}}, {filter.Operand.Eq, []int{0}}, {filter.Operand.Ne, []int{-1, 1}}, {filter.Operand.Lt, []int{-1}},
	{filter.Operand.Le, []int{-1, 0}}, {filter.Operand.Gt, []int{1}}, {filter.Operand.Ge, []int{0, 1}},
}

// pattern turns a text into a LIKE pattern with random wildcards, and the equivalent regular expression.
func (m conditionMaker) pattern(text string) (string, *regexp.Regexp) {
	like, expression := "", "(?s)^"
	for _, c := range []rune(text + "?")[:min(m.rng.IntN(8), len([]rune(text)))] {
		switch choice := m.rng.IntN(8); {
		case choice == 0:
			like, expression = like+"%", expression+".*"
		case choice == 1 || c == '\ufffd':
			like, expression = like+"_", expression+"."
		case strings.ContainsRune(`%_\`, c):
			like += `\`
			fallthrough
		default:
			like, expression = like+string(c), expression+regexp.QuoteMeta(string(c))
		}
	}
	if m.rng.IntN(4) > 0 {
		like, expression = like+"%", expression+".*"
	}
	return like, regexp.MustCompile(expression + "$")
}

func isOdd(value any) bool {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice {
		return v.Len()%2 == 1
	}
	return len(fmt.Sprint(value))%2 == 1
}

func matchOdd(values vector.Vector, matches vector.Bitmap) error {
	for i := range values.Len() {
		if isOdd(values.Value(i)) {
			matches.Set(i)
		}
	}
	return nil
}
