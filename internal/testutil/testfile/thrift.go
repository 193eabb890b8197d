package testfile

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// A Struct is a Thrift struct or union, by field id. A value's Go type decides
// its Thrift type: bool, int8, int16, int32 (enums too), int64, float64,
// string, []byte, Struct, [List] or [Raw]. A nil value leaves its field out.
type Struct map[int16]any

// A List is a Thrift list. It states the type of its first element, or struct
// if it has none.
type List []any

// Raw is a value already in the compact protocol, for what the other forms
// cannot say, such as a map or an empty list of integers.
type Raw struct {
	Type  thrift.TType
	Bytes []byte
}

// At returns the struct at the end of a path of field ids and list indexes.
// In a footer, At(4, g, 1, c, 3) is the metadata of column c in row group g.
func (s Struct) At(path ...int) Struct {
	var value any = s
	for _, step := range path {
		if list, ok := value.(List); ok {
			value = list[step]
		} else {
			value = value.(Struct)[int16(step)]
		}
	}
	return value.(Struct)
}

// Encode returns the struct in the compact protocol.
func (s Struct) Encode() []byte {
	buffer := thrift.NewTMemoryBuffer()
	e := thriftEncoder{thrift.NewTCompactProtocolConf(buffer, nil), buffer}
	e.writeStruct(context.Background(), s)
	return buffer.Bytes()
}

// setDefault sets a field unless a hook has set or dropped it.
func (s Struct) setDefault(id int16, value any) {
	if _, ok := s[id]; !ok {
		s[id] = value
	}
}

type thriftEncoder struct {
	protocol thrift.TProtocol
	buffer   *thrift.TMemoryBuffer
}

func (e thriftEncoder) writeStruct(ctx context.Context, s Struct) {
	check(e.protocol.WriteStructBegin(ctx, ""))
	for _, id := range slices.Sorted(maps.Keys(s)) {
		if value := s[id]; value != nil {
			check(e.protocol.WriteFieldBegin(ctx, "", thriftType(value), id))
			e.write(ctx, value)
		}
	}
	check(e.protocol.WriteFieldStop(ctx))
	check(e.protocol.WriteStructEnd(ctx))
}

func (e thriftEncoder) writeList(ctx context.Context, list List) {
	element := thrift.TType(thrift.STRUCT)
	if len(list) > 0 {
		element = thriftType(list[0])
	}
	check(e.protocol.WriteListBegin(ctx, element, len(list)))
	for _, value := range list {
		e.write(ctx, value)
	}
}

func (e thriftEncoder) write(ctx context.Context, value any) {
	switch v := value.(type) {
	case bool:
		check(e.protocol.WriteBool(ctx, v))
	case int8:
		check(e.protocol.WriteByte(ctx, v))
	case int16:
		check(e.protocol.WriteI16(ctx, v))
	case int32:
		check(e.protocol.WriteI32(ctx, v))
	case int64:
		check(e.protocol.WriteI64(ctx, v))
	case float64:
		check(e.protocol.WriteDouble(ctx, v))
	case string:
		check(e.protocol.WriteString(ctx, v))
	case []byte:
		check(e.protocol.WriteBinary(ctx, v))
	case Struct:
		e.writeStruct(ctx, v)
	case List:
		e.writeList(ctx, v)
	default:
		e.buffer.Write(value.(Raw).Bytes)
	}
}

func thriftType(value any) thrift.TType {
	switch v := value.(type) {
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
	case string, []byte:
		return thrift.STRING
	case Struct:
		return thrift.STRUCT
	case List:
		return thrift.LIST
	case Raw:
		return v.Type
	default:
		panic(fmt.Sprintf("testfile: %T is no Thrift value", value))
	}
}
