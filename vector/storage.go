package vector

import (
	"fmt"
	"time"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// The most digits that a decimal of each width holds.
const (
	maxDigits64  = 18
	maxDigits128 = 38
	maxDigits256 = 76
)

// An element names the Go type that Values gives a vector as.
type element uint8

const (
	noElement element = iota
	int8Element
	int16Element
	int32Element
	int64Element
	uint8Element
	uint16Element
	uint32Element
	uint64Element
	float16Element
	float32Element
	float64Element
	int128Element
	int256Element
	intervalElement
)

var elements = [...]struct {
	name  string
	width int
}{
	int8Element: {"int8", 1}, int16Element: {"int16", 2}, int32Element: {"int32", 4}, int64Element: {"int64", 8},
	uint8Element: {"uint8", 1}, uint16Element: {"uint16", 2}, uint32Element: {"uint32", 4}, uint64Element: {"uint64", 8},
	float16Element: {"vector.Float16", 2}, float32Element: {"float32", 4}, float64Element: {"float64", 8},
	int128Element: {"vector.Int128", 16}, int256Element: {"vector.Int256", 32}, intervalElement: {"vector.Interval", 12},
}

var kindElements = [256]element{
	KindInt8: int8Element, KindInt16: int16Element, KindInt32: int32Element, KindInt64: int64Element,
	KindUint8: uint8Element, KindUint16: uint16Element, KindUint32: uint32Element, KindUint64: uint64Element,
	KindFloat16: float16Element, KindFloat32: float32Element, KindFloat64: float64Element,
	KindDate: int32Element, KindTime: int64Element, KindTimestamp: int64Element, KindDuration: int64Element,
	KindInterval: intervalElement,
}

func (t *Type) element() element {
	switch {
	case t.Kind != KindDecimal:
		return kindElements[t.Kind]
	case t.Precision <= maxDigits64:
		return int64Element
	case t.Precision <= maxDigits128:
		return int128Element
	default:
		return int256Element
	}
}

func elementOf[T Element]() element {
	switch any((*T)(nil)).(type) {
	case *int8:
		return int8Element
	case *int16:
		return int16Element
	case *int32:
		return int32Element
	case *int64:
		return int64Element
	case *uint8:
		return uint8Element
	case *uint16:
		return uint16Element
	case *uint32:
		return uint32Element
	case *uint64:
		return uint64Element
	case *Float16:
		return float16Element
	case *float32:
		return float32Element
	case *float64:
		return float64Element
	case *Int128:
		return int128Element
	case *Int256:
		return int256Element
	default:
		return intervalElement
	}
}

const uuidSize = 16

// Width returns the bytes that one value takes in a vector. It is 0 for
// booleans, strings, binary, variants and nested types, which have no such width.
func (t Type) Width() int {
	//exhaustive:ignore the other widths come from the table of elements, which has 0 for a kind without one
	switch t.Kind {
	case KindFixedBinary:
		return t.Size
	case KindUUID:
		return uuidSize
	default:
		return elements[t.element()].width
	}
}

// newStorage returns an empty column for t, or says why no vector can have that type.
func newStorage(t *Type) (*column.Data, error) {
	if !t.wellFormed() {
		return nil, fmt.Errorf("%v is not a valid type", t)
	}
	children := make([]*column.Data, len(t.Fields))
	for i := range t.Fields {
		var err error
		if children[i], err = newStorage(&t.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	switch t.Kind {
	case KindBool:
		return column.New(column.Bits, 0), nil
	case KindString, KindBinary:
		return column.New(column.Spans, column.SpanWidth), nil
	case KindList, KindMap:
		return column.New(column.List, 0, children...), nil
	case KindStruct:
		return column.New(column.Struct, 0, children...), nil
	case KindVariant:
		return column.New(column.Struct, 0, column.New(column.Spans, column.SpanWidth), column.New(column.Spans, column.SpanWidth)), nil
	case KindInt8, KindInt16, KindInt32, KindInt64, KindUint8, KindUint16, KindUint32, KindUint64,
		KindFloat16, KindFloat32, KindFloat64, KindDecimal, KindFixedBinary, KindUUID,
		KindDate, KindTime, KindTimestamp, KindDuration, KindInterval:
		return column.New(column.Fixed, t.Width()), column.CheckWidth(t.Width())
	default:
		return nil, fmt.Errorf("%v is not a valid type", t)
	}
}

func (t *Type) wellFormed() bool {
	//exhaustive:ignore the next switch names every kind
	switch t.Kind {
	case KindList:
		return len(t.Fields) == 1 && t.Size >= 0
	case KindMap:
		return len(t.Fields) == 2
	case KindStruct:
		return true
	}
	if len(t.Fields) > 0 {
		return false
	}
	switch t.Kind {
	case KindDecimal:
		return t.Precision >= 1 && t.Precision <= maxDigits256 && t.Scale >= 0 && t.Scale <= t.Precision
	case KindFixedBinary:
		return t.Size > 0
	case KindTime, KindTimestamp:
		return unitNames[t.Unit] != "" && t.Unit < time.Second &&
			(t.Zone == "" || t.UTC) && (!t.HasNanos || t.Kind == KindTimestamp && t.Unit == time.Microsecond)
	case KindDuration:
		return unitNames[t.Unit] != ""
	case KindBool, KindInt8, KindInt16, KindInt32, KindInt64, KindUint8, KindUint16, KindUint32, KindUint64,
		KindFloat16, KindFloat32, KindFloat64, KindString, KindBinary, KindUUID, KindDate, KindInterval, KindVariant:
		return true
	case KindList, KindMap, KindStruct: // handled above
	}
	return false
}
