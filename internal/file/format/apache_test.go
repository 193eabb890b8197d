package format

import (
	"bytes"
	"context"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// The tests build Thrift values from Go's bool, int8, int16, int32, int64,
// float64 and string, thrift.Tuuid, and these. Apache Thrift encodes them.
type (
	object map[int16]any
	list   []any // of one type
	set    list
	pairs  struct{ keys, values list }
)

func typeOfValue(value any) thrift.TType {
	switch value.(type) {
	case bool:
		return thrift.BOOL
	case int8:
		return thrift.BYTE
	case int16:
		return thrift.I16
	case int32:
		return thrift.I32
	case int64:
		return thrift.I64
	case float64:
		return thrift.DOUBLE
	case string:
		return thrift.STRING
	case thrift.Tuuid:
		return thrift.UUID
	case list:
		return thrift.LIST
	case set:
		return thrift.SET
	case pairs:
		return thrift.MAP
	}
	return thrift.STRUCT
}

// An encoder with a source of randomness adds all that a reader must see through:
// unknown fields, known ones of the wrong type, fields out of order (which gives
// ids the long form), and empty lists of any type.
type encoder struct {
	out   *thrift.TCompactProtocol
	noise *rand.Rand
}

func encode(value any) []byte { return encodeNoisy(nil, value) }

func encodeNoisy(noise *rand.Rand, value any) []byte {
	buffer := thrift.NewTMemoryBuffer()
	encoder{thrift.NewTCompactProtocolConf(buffer, nil), noise}.value(value)
	return buffer.Bytes()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func (e encoder) value(value any) {
	ctx := context.Background()
	switch v := value.(type) {
	case bool:
		check(e.out.WriteBool(ctx, v))
	case int8:
		check(e.out.WriteByte(ctx, v))
	case int16:
		check(e.out.WriteI16(ctx, v))
	case int32:
		check(e.out.WriteI32(ctx, v))
	case int64:
		check(e.out.WriteI64(ctx, v))
	case float64:
		check(e.out.WriteDouble(ctx, v))
	case string:
		check(e.out.WriteString(ctx, v))
	case thrift.Tuuid:
		check(e.out.WriteUUID(ctx, v))
	case set:
		e.value(list(v))
	case list:
		check(e.out.WriteListBegin(ctx, e.elementType(v), len(v)))
		for _, element := range v {
			e.value(element)
		}
	case pairs:
		check(e.out.WriteMapBegin(ctx, e.elementType(v.keys), e.elementType(v.values), len(v.keys)))
		for i := range v.keys {
			e.value(v.keys[i])
			e.value(v.values[i])
		}
	default:
		e.object(v.(object))
	}
}

func (e encoder) elementType(l list) thrift.TType {
	switch {
	case len(l) > 0:
		return typeOfValue(l[0])
	case e.noise != nil:
		return oneOf(e.noise, oneOf(e.noise, thriftTypes...), thrift.STOP)
	}
	return thrift.STRUCT
}

func (e encoder) object(o object) {
	ctx := context.Background()
	ids := slices.Sorted(maps.Keys(o))
	if e.noise != nil && e.noise.IntN(2) == 0 {
		e.noise.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	}
	check(e.out.WriteStructBegin(ctx, ""))
	for _, id := range ids {
		e.strayField(id, o[id])
		e.field(id, o[id])
		e.strayField(id, o[id])
	}
	check(e.out.WriteFieldStop(ctx))
	check(e.out.WriteStructEnd(ctx))
}

func (e encoder) field(id int16, value any) {
	check(e.out.WriteFieldBegin(context.Background(), "", typeOfValue(value), id))
	e.value(value)
}

func (e encoder) strayField(id int16, sound any) {
	if e.noise == nil || e.noise.IntN(8) > 0 {
		return
	}
	wire := oneOf(e.noise, thriftTypes...)
	if wire == typeOfValue(sound) || e.noise.IntN(2) == 0 {
		// Some of these would pass for id in a narrow integer or a shift.
		id = oneOf(e.noise, 0, 20, -id, 32+id, 64+id, 256+id, 4096+id, 32767, -32768)
	}
	encoder{out: e.out}.field(id, randomValue(e.noise, wire, 2))
}

var thriftTypes = []thrift.TType{
	thrift.BOOL, thrift.BYTE, thrift.I16, thrift.I32, thrift.I64, thrift.DOUBLE, thrift.STRING, thrift.UUID,
	thrift.LIST, thrift.SET, thrift.MAP, thrift.STRUCT,
}

func randomValue(rng *rand.Rand, wire thrift.TType, depth int) any {
	count := 0
	if depth > 0 {
		count = oneOf(rng, 0, 1, 1, 2, 3, 15)
	}
	elements := func() (l list) {
		wire := oneOf(rng, thriftTypes...)
		for range count {
			l = append(l, randomValue(rng, wire, depth-1))
		}
		return l
	}
	number := int64(rng.Uint64()) >> rng.IntN(64)
	switch wire {
	case thrift.BOOL:
		return coin(rng)
	case thrift.BYTE:
		return int8(number)
	case thrift.I16:
		return int16(number)
	case thrift.I32:
		return int32(number)
	case thrift.I64:
		return number
	case thrift.DOUBLE:
		return rng.NormFloat64()
	case thrift.STRING:
		return randomString(rng)
	case thrift.UUID:
		return thrift.Tuuid{byte(number), 15: byte(number >> 8)}
	case thrift.LIST:
		return elements()
	case thrift.SET:
		return set(elements())
	case thrift.MAP:
		return pairs{elements(), elements()}
	}
	o := object{}
	for range count {
		o[int16(rng.IntN(40))] = randomValue(rng, oneOf(rng, thriftTypes...), depth-1)
	}
	return o
}

func randomString(rng *rand.Rand) string {
	b := make([]byte, oneOf(rng, 0, 1, 4, 8, 8, 11, 127, 128))
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return string(b)
}

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }
func coin(rng *rand.Rand) bool                    { return rng.IntN(2) == 0 }
func size32(rng *rand.Rand) int32                 { return rng.Int32() >> rng.IntN(32) }
func size64(rng *rand.Rand) int64                 { return rng.Int64() >> rng.IntN(64) }

// apacheSize reads every value of the struct that opens b with Apache Thrift,
// as a generated reader would, but keeps none.
func apacheSize(b []byte) (int, error) {
	buffer := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(b)}
	err := thrift.SkipDefaultDepth(context.Background(), thrift.NewTCompactProtocolConf(buffer, nil), thrift.STRUCT)
	return len(b) - buffer.Len(), err
}

func mutate(rng *rand.Rand, b []byte) []byte {
	b = bytes.Clone(b)
	for range 1 + rng.IntN(3) {
		i := rng.IntN(len(b))
		b[i] = oneOf(rng, byte(rng.Uint32()), b[i]^1<<rng.IntN(8), 0, 0xff)
	}
	return slices.Clip(b)
}

// with returns a copy of o with a field set, or removed if value is nil.
func (o object) with(id int16, value any) object {
	o = maps.Clone(o)
	o[id] = value
	if value == nil {
		delete(o, id)
	}
	return o
}
