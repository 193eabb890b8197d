package testfile

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// A variant is modelled as nil, a [Primitive], a []any or a map[string]any.

// A Primitive is a value of a variant, in the form of [vector.Vector.Value].
type Primitive struct {
	ID    byte // the specification's, but 1 for both booleans
	Value any
}

// primitiveTypes holds the type that each id is shredded as.
var primitiveTypes = map[byte]vector.Type{
	1: {Kind: vector.KindBool}, 3: {Kind: vector.KindInt8}, 4: {Kind: vector.KindInt16}, 5: {Kind: vector.KindInt32},
	6: {Kind: vector.KindInt64}, 7: {Kind: vector.KindFloat64}, 14: {Kind: vector.KindFloat32}, 11: {Kind: vector.KindDate},
	8:  {Kind: vector.KindDecimal, Precision: 9, Scale: 2},
	9:  {Kind: vector.KindDecimal, Precision: 18, Scale: 5},
	10: {Kind: vector.KindDecimal, Precision: 38, Scale: 38},
	12: {Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}, 13: {Kind: vector.KindTimestamp, Unit: time.Microsecond},
	18: {Kind: vector.KindTimestamp, Unit: time.Nanosecond, UTC: true}, 19: {Kind: vector.KindTimestamp, Unit: time.Nanosecond},
	15: {Kind: vector.KindBinary}, 16: {Kind: vector.KindString}, 17: {Kind: vector.KindTime, Unit: time.Microsecond}, 20: {Kind: vector.KindUUID},
}

var (
	primitiveIDs = slices.Sorted(maps.Keys(primitiveTypes))
	variantNames = []string{"a", "b", "B", "value", "é", "\U0001F600", "a long name"}
)

// RandomVariant draws a variant of up to that depth. It tends to the shape of like, which may be nil.
func RandomVariant(rng *rand.Rand, depth int, like any) any {
	if like == nil || rng.IntN(4) == 0 {
		like = pick[any](rng, nil, Primitive{ID: pick(rng, primitiveIDs...)}, Primitive{ID: pick(rng, primitiveIDs...)}, []any{nil}, map[string]any{})
	}
	if p, ok := like.(Primitive); ok {
		schema := &vector.Schema{Fields: []vector.Field{{Type: primitiveTypes[p.ID]}}}
		return Primitive{p.ID, RandomRows(rng, schema, 1)[0][0]}
	}
	if list, ok := like.([]any); ok && depth > 0 {
		elements := make([]any, rng.IntN(4))
		if rng.IntN(60) == 0 {
			elements, depth = make([]any, 300), 1 // past a count of one byte
		}
		for i := range elements {
			elements[i] = RandomVariant(rng, depth-1, append(list, nil)[0])
		}
		return elements
	}
	if object, ok := like.(map[string]any); ok && depth > 0 {
		fields := map[string]any{}
		for range rng.IntN(6) {
			name := pick(rng, variantNames...)
			fields[name] = RandomVariant(rng, depth-1, object[name])
		}
		return fields
	}
	return nil
}

// A VariantEncoder writes variants with any of the widths and orders that readers meet.
type VariantEncoder struct {
	Metadata []byte

	rng   *rand.Rand
	names []string
}

// NewVariantEncoder draws metadata that has all the names of [RandomVariant].
func NewVariantEncoder(rng *rand.Rand) *VariantEncoder {
	e := &VariantEncoder{rng: rng, names: slices.Concat(variantNames, make([]string, pick(rng, 0, 0, 0, 300)))}
	rng.Shuffle(len(e.names), func(i, j int) { e.names[i], e.names[j] = e.names[j], e.names[i] })
	width, text := e.width(len(e.names)), []byte{}
	e.Metadata = appendNumbers([]byte{byte(1 | (width-1)<<6)}, width, len(e.names), 0)
	for _, name := range e.names {
		text = append(text, name...)
		e.Metadata = appendNumbers(e.Metadata, width, len(text))
	}
	e.Metadata = append(e.Metadata, text...)
	return e
}

func (e *VariantEncoder) width(most int) int {
	width := pick(e.rng, 1, 1, 1, 2, 3, 4)
	for int64(most)>>(8*width) > 0 {
		width++
	}
	return width
}

func appendNumbers(dst []byte, width int, numbers ...int) []byte {
	for _, n := range numbers {
		dst = le.AppendUint32(dst, uint32(n))[:len(dst)+width]
	}
	return dst
}

// Encode returns the value of a variant.
func (e *VariantEncoder) Encode(v any) []byte {
	switch v := v.(type) {
	case Primitive:
		return e.primitive(v)
	case []any:
		return e.container(3, nil, v)
	case map[string]any:
		names := slices.Sorted(maps.Keys(v))
		if e.rng.IntN(4) == 0 {
			slices.Reverse(names)
		}
		ids, parts := make([]int, len(v)), make([]any, len(v))
		for i, name := range names {
			ids[i], parts[i] = slices.Index(e.names, name), v[name]
		}
		return e.container(2, ids, parts)
	default:
		return []byte{0}
	}
}

func (e *VariantEncoder) container(basic int, ids []int, parts []any) []byte {
	var data []byte
	offsets := make([]int, len(parts))
	for i := range parts {
		if basic == 2 { // an object's values may lie in any order
			i = len(parts) - 1 - i
		}
		offsets[i] = len(data)
		data = append(data, e.Encode(parts[i])...)
	}
	isLarge, idWidth, offsetWidth := min(1, e.width(len(parts))-1), e.width(len(e.names)), e.width(len(data))
	header := isLarge<<2 | (offsetWidth - 1)
	if basic == 2 {
		header = isLarge<<4 | (idWidth-1)<<2 | (offsetWidth - 1)
	}
	head := appendNumbers([]byte{byte(header<<2 | basic)}, 1+3*isLarge, len(parts))
	return append(appendNumbers(appendNumbers(head, idWidth, ids...), offsetWidth, append(offsets, len(data))...), data...)
}

func (e *VariantEncoder) primitive(p Primitive) []byte {
	head, t := []byte{p.ID << 2}, primitiveTypes[p.ID]
	switch v := p.Value.(type) {
	case bool:
		return map[bool][]byte{true: {1 << 2}, false: {2 << 2}}[v]
	case string:
		if len(v) < 64 && e.rng.IntN(4) > 0 {
			return append([]byte{byte(len(v)<<2 | 1)}, v...)
		}
		return append(appendNumbers(head, 4, len(v)), v...)
	case []byte:
		return append(appendNumbers(head, 4, len(v)), v...)
	case vector.Decimal:
		return must(binary.Append(append(head, byte(v.Scale)), le, v.Unscaled))[:2+4<<(p.ID-8)]
	case time.Duration:
		p.Value = v.Microseconds()
	case time.Time:
		p.Value = map[time.Duration]any{0: int32(v.Unix() / secondsPerDay), time.Microsecond: v.UnixMicro(), time.Nanosecond: v.UnixNano()}[t.Unit]
	}
	return must(binary.Append(head, le, p.Value))
}

// ShreddedType returns the struct that stores variants, shredded for the shape of like.
func ShreddedType(like any) vector.Type {
	t := pairType(like)
	t.Fields = append(t.Fields, vector.Field{Name: "metadata", Type: vector.Type{Kind: vector.KindBinary}})
	return t
}

func pairType(like any) vector.Type {
	pair := vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{{Name: "value", Nullable: true, Type: vector.Type{Kind: vector.KindBinary}}}}
	var typed vector.Type
	switch like := like.(type) {
	case Primitive:
		typed = primitiveTypes[like.ID]
	case []any:
		typed = vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: pairType(append(like, nil)[0])}}}
	case map[string]any:
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(like))) {
			typed.Kind, typed.Fields = vector.KindStruct, append(typed.Fields, vector.Field{Name: name, Type: pairType(like[name])})
		}
	}
	if typed.Kind != 0 {
		pair.Fields = append(pair.Fields, vector.Field{Name: "typed_value", Nullable: true, Type: typed})
	}
	return pair
}

// Shred returns a variant as a value of its [ShreddedType].
func (e *VariantEncoder) Shred(v, like any) map[string]any {
	stored := e.pair(v, like)
	stored["metadata"] = e.Metadata
	return stored
}

func (e *VariantEncoder) pair(v, like any) map[string]any {
	switch v := v.(type) {
	case Primitive:
		if like, ok := like.(Primitive); ok && like.ID == v.ID {
			return map[string]any{"typed_value": v.Value}
		}
	case []any:
		if like, ok := like.([]any); ok {
			elements := make([]any, len(v))
			for i := range v {
				elements[i] = e.pair(v[i], append(like, nil)[0])
			}
			return map[string]any{"typed_value": elements}
		}
	case map[string]any:
		if like, ok := like.(map[string]any); ok && len(like) > 0 {
			return e.objectPair(v, like)
		}
	}
	return map[string]any{"value": e.Encode(v)}
}

func (e *VariantEncoder) objectPair(v, like map[string]any) map[string]any {
	fields, others := map[string]any{}, maps.Clone(v)
	for _, name := range slices.Sorted(maps.Keys(like)) {
		fields[name] = map[string]any{}
		if value, ok := v[name]; ok {
			fields[name] = e.pair(value, like[name])
		}
		delete(others, name)
	}
	if len(others) == 0 {
		return map[string]any{"typed_value": fields}
	}
	return map[string]any{"typed_value": fields, "value": e.Encode(others)}
}

// MarkVariants is a BendFooter that annotates each group named "variant" as one.
func MarkVariants(footer Struct) {
	for _, element := range footer[2].(List) {
		if element := element.(Struct); element[4] == "variant" {
			element[10] = union(16)
		}
	}
}
