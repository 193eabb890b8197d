package reader_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/vector"
)

// This file draws the predicates that look into lists and maps, or at two columns.

func (m conditionMaker) inLambda() bool {
	return slices.ContainsFunc(m.targets, func(t target) bool { return strings.HasPrefix(t.name, "element") })
}

func (m conditionMaker) compound(t target) (condition, bool) {
	switch isContainer := t.typ.Kind == vector.KindList || t.typ.Kind == vector.KindMap; {
	case isContainer && m.rng.IntN(8) > 0:
		return m.within(t), true
	case m.rng.IntN(5) == 0:
		return m.pair(t)
	default:
		return condition{}, false
	}
}

// itemsOf returns the elements of a list or the keys of a map, and false for a null.
func itemsOf(container any) (items []any, ok bool) {
	entries, isMap := container.([]vector.MapEntry)
	for _, e := range entries {
		items = append(items, e.Key)
	}
	if list, isList := container.([]any); isList {
		return list, true
	}
	return items, isMap
}

// over returns a maker whose rows each end with one item of t, and the target of that item.
func (m conditionMaker) over(t target) (inner conditionMaker, item target) {
	at := len(m.rows[0])
	name := fmt.Sprint("element", at)
	item = target{name, filter.Col(name), t.typ.Fields[0].Type, func(row []any) any { return row[at] }}
	inner = conditionMaker{m.rng, [][]any{append(slices.Clip(m.rows[0]), nil)}, item.withFields()}
	for _, row := range m.rows[:min(len(m.rows), 200)] {
		items, _ := itemsOf(t.get(row))
		for _, value := range items {
			inner.rows = append(inner.rows, append(slices.Clip(row), value))
		}
	}
	if m.rng.IntN(3) == 0 {
		inner.targets = append(inner.targets, m.targets...)
	}
	return inner, item
}

func (m conditionMaker) within(t target) condition {
	inner, item := m.over(t)
	choice, isMap := m.rng.IntN(6), t.typ.Kind == vector.KindMap
	switch isOrdered := familyOf(item.typ) != 0; {
	case choice == 0 || isMap && !isOrdered:
		return m.test(target{"", t.operand.Size(), int32Type, func(row []any) any {
			if items, ok := itemsOf(t.get(row)); ok {
				return int32(len(items))
			}
			return nil
		}})
	case choice == 1 && isOrdered:
		return m.contains(t, item, inner.literal(item))
	case choice == 2 || isMap:
		var key any
		if isMap {
			key = inner.literal(item)
		}
		parts := m.subscript(t, key).withFields()
		return m.test(parts[m.rng.IntN(len(parts))])
	}
	body := inner.condition(m.rng.IntN(2))
	p, ifEmpty, join := t.operand.Exists(item.name, body.predicate), no, func(a, b truth) truth { return max(a, b) }
	if choice == 3 {
		p, ifEmpty, join = t.operand.ForAll(item.name, body.predicate), yes, func(a, b truth) truth { return min(a, b) }
	}
	return condition{p, func(row []any) truth {
		items, ok := itemsOf(t.get(row))
		if !ok {
			return unknown
		}
		result := ifEmpty
		for _, value := range items {
			result = join(result, body.eval(append(slices.Clip(row), value)))
		}
		return result
	}}
}

func (m conditionMaker) contains(t, item target, wanted any) condition {
	wantedIn, compare := func([]any) any { return wanted }, compared
	value := wanted
	if other, ok := m.comparable(item); ok && m.rng.IntN(3) == 0 {
		value, wantedIn, compare = other.operand, other.get, comparedColumns
	}
	p := t.operand.ArrayContains(value)
	if t.typ.Kind == vector.KindMap {
		p = t.operand.MapContainsKey(value)
	}
	return condition{p, func(row []any) (found truth) {
		items, ok := itemsOf(t.get(row))
		if !ok || wantedIn(row) == nil {
			return unknown
		}
		for _, item := range items {
			found = max(found, compare(item, wantedIn(row), 0))
		}
		return found
	}}
}

func (m conditionMaker) subscript(t target, key any) target {
	if t.typ.Kind == vector.KindMap {
		return target{"", t.operand.At(key), t.typ.Fields[1].Type, func(row []any) any {
			entries, _ := t.get(row).([]vector.MapEntry)
			if at := slices.IndexFunc(entries, func(e vector.MapEntry) bool { return compared(e.Key, key, 0) == yes }); at >= 0 {
				return entries[at].Value
			}
			return nil
		}}
	}
	index := m.rng.IntN(3)
	return target{"", t.operand.At(index), t.typ.Fields[0].Type, func(row []any) any {
		if list, _ := t.get(row).([]any); index < len(list) {
			return list[index]
		}
		return nil
	}}
}

// familyOf is equal for types that can be compared, and 0 for those without an order.
func familyOf(t vector.Type) vector.Kind {
	switch {
	case len(t.Fields) > 0 || t.Kind == vector.KindInterval:
		return 0
	case t.Kind >= vector.KindInt8 && t.Kind <= vector.KindDecimal:
		return vector.KindDecimal
	case t.Kind == vector.KindDate:
		return vector.KindTimestamp
	default:
		return t.Kind
	}
}

func (m conditionMaker) comparable(t target) (target, bool) {
	others := slices.DeleteFunc(slices.Clone(m.targets), func(other target) bool { return familyOf(other.typ) != familyOf(t.typ) })
	if len(others) == 0 || familyOf(t.typ) == 0 {
		return target{}, false
	}
	return others[m.rng.IntN(len(others))], true
}

func (m conditionMaker) pair(t target) (condition, bool) {
	other, ok := m.comparable(t)
	if !ok {
		return condition{}, false
	}
	if m.rng.IntN(6) == 0 {
		return condition{t.operand.EqNullSafe(other.operand), func(row []any) truth {
			a, b := t.get(row), other.get(row)
			return truthOf(a == nil && b == nil || comparedColumns(a, b, 0) == yes)
		}}, true
	}
	c := comparisons[m.rng.IntN(len(comparisons))]
	return condition{c.make(t.operand, other.operand), func(row []any) truth { return comparedColumns(t.get(row), other.get(row), c.signs...) }}, true
}

// comparedColumns takes a float and another number as doubles.
func comparedColumns(a, b any, signs ...int) truth {
	asDouble := func(number any) any {
		if x, ok := floatOf(number); ok {
			return x
		}
		x, _ := ratOf(number).Float64()
		return x
	}
	_, isFloat := floatOf(a)
	if _, isOtherFloat := floatOf(b); a != nil && b != nil && (isFloat || isOtherFloat) {
		a, b = asDouble(a), asDouble(b)
	}
	return compared(a, b, signs...)
}
