package testtable

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/murmur3"

	"github.com/parqvec/parqvec/vector"
)

// icebergType returns a type as a schema has it. A list or a map takes the ids of its parts from their fields.
func icebergType(t vector.Type, defaults map[int32]any) any {
	switch t.Kind {
	case vector.KindStruct:
		return Object{"type": "struct", "fields": mapped(t.Fields, func(f vector.Field) Object {
			return Object{"id": f.ID, "name": f.Name, "required": false, "type": icebergType(f.Type, defaults), "initial-default": defaults[f.ID]}
		})}
	case vector.KindList:
		return Object{"type": "list", "element-id": t.Fields[0].ID, "element": icebergType(t.Fields[0].Type, defaults)}
	case vector.KindMap:
		key, value := t.Fields[0], t.Fields[1]
		return Object{"type": "map", "key-id": key.ID, "key": icebergType(key.Type, defaults), "value-id": value.ID, "value": icebergType(value.Type, defaults)}
	case vector.KindDecimal:
		return fmt.Sprintf("decimal(%d, %d)", t.Precision, t.Scale)
	case vector.KindFixedBinary:
		return fmt.Sprintf("fixed[%d]", t.Size)
	case vector.KindTimestamp:
		return "timestamp" + map[bool]string{true: "tz"}[t.UTC] + map[time.Duration]string{time.Nanosecond: "_ns"}[t.Unit]
	case vector.KindInt32:
		return "int"
	case vector.KindTime:
		return "time"
	case vector.KindUUID:
		return "uuid"
	default:
		return typeNames[t.Kind]
	}
}

// physical returns a value as a number, a string or bytes. A decimal has its fewest bytes.
func physical(value any, t vector.Type) any {
	switch value := value.(type) {
	case time.Time:
		switch {
		case t.Kind == vector.KindDate:
			return int32(value.Unix() / 86400)
		case t.Unit == time.Nanosecond:
			return value.UnixNano()
		}
		return value.UnixMicro()
	case time.Duration:
		return value.Microseconds()
	case [16]byte:
		return value[:]
	case vector.Decimal:
		magnitude := value.Unscaled.Big()
		if magnitude.Sign() < 0 {
			magnitude.Not(magnitude)
		}
		return twosComplement(value, magnitude.BitLen()/8+1)
	default:
		return value
	}
}

func twosComplement(d vector.Decimal, size int) []byte {
	return new(big.Int).Mod(d.Unscaled.Big(), new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size))
}

// singleValue returns the binary form of a bound.
func singleValue(value any, t vector.Type) []byte {
	if s, ok := value.(string); ok {
		return append([]byte{}, s...)
	}
	return must(binary.Append([]byte{}, binary.LittleEndian, physical(value, t)))
}

// Hash is the hash of the bucket transform.
func Hash(value any, t vector.Type) int32 {
	if t.Unit == time.Nanosecond {
		t.Unit = time.Microsecond
	}
	if n, ok := physical(value, t).(int32); ok {
		value = int64(n)
	}
	return int32(murmur3.Sum32(singleValue(value, t)))
}

func floorMod[T int32 | int64](n, width T) T { return (n%width + width) % width }

// Transform returns the partition of a value. It has the type t for identity and truncate, and is an int32 otherwise.
func Transform(transform string, value any, t vector.Type) any {
	name, parameter, _ := strings.Cut(strings.TrimSuffix(transform, "]"), "[")
	n, _ := strconv.Atoi(parameter)
	at, _ := value.(time.Time)
	switch {
	case value == nil || name == "void":
		return nil
	case name == "bucket":
		return Hash(value, t) & math.MaxInt32 % int32(n)
	case name == "truncate":
		return truncated(value, n)
	case name == "year":
		return int32(at.Year() - 1970)
	case name == "month":
		return int32(12*(at.Year()-1970) + int(at.Month()) - 1)
	case name == "day", name == "hour":
		seconds := map[string]int64{"day": 86400, "hour": 3600}[name]
		return int32((at.Unix() - floorMod(at.Unix(), seconds)) / seconds)
	default:
		return value
	}
}

// truncated wraps around at the least integers, as Java does.
func truncated(value any, width int) any {
	switch value := value.(type) {
	case int32:
		return value - floorMod(value, int32(width))
	case int64:
		return value - floorMod(value, int64(width))
	case string:
		characters := []rune(value)
		return string(characters[:min(width, len(characters))])
	case []byte:
		return value[:min(width, len(value))]
	default:
		d := value.(vector.Decimal)
		n := d.Unscaled.Big()
		result := must(vector.ParseDecimal(n.Sub(n, new(big.Int).Mod(n, big.NewInt(int64(width)))).String()))
		result.Scale = d.Scale
		return result
	}
}

// A summary is what a manifest or its list says of some values.
type summary struct {
	lower, upper any // bytes, or nil
	nulls, nans  int64
}

func summarize(values []any, t vector.Type) (s summary) {
	var least, most any
	for _, value := range values {
		switch {
		case value == nil:
			s.nulls++
		case fmt.Sprint(value) == "NaN" && t.Kind != vector.KindString:
			s.nans++
		case least == nil:
			least, most = value, value
		case Compare(value, least) < 0:
			least = value
		case Compare(value, most) > 0:
			most = value
		}
	}
	if least != nil {
		s.lower, s.upper = singleValue(least, t), singleValue(most, t)
	}
	return s
}
