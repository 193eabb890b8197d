package schema

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/vector"
)

// leafType returns a leaf's logical type. An annotation that is unknown, or
// that does not suit the physical type, leaves the physical type.
func leafType(e *format.SchemaElement, options Options) vector.Type {
	if e.Logical.Kind == format.LogicalDecimal {
		if t, ok := decimalType(e); ok {
			return t
		}
	}
	switch e.Type {
	case format.Boolean:
		return vector.Type{Kind: vector.KindBool}
	case format.Int32, format.Int64:
		return integerType(e.Type, &e.Logical)
	case format.Int96:
		return vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true, HasNanos: true}
	case format.Float:
		return vector.Type{Kind: vector.KindFloat32}
	case format.Double:
		return vector.Type{Kind: vector.KindFloat64}
	case format.ByteArray:
		return byteArrayType(&e.Logical, options)
	default:
		return fixedType(e.Logical.Kind, int(e.TypeLength))
	}
}

// PhysicalType returns the type that a leaf has without its annotation.
func PhysicalType(e *format.SchemaElement) vector.Type {
	return leafType(&format.SchemaElement{Type: e.Type, TypeLength: e.TypeLength}, Options{})
}

var units = [...]time.Duration{format.Millis: time.Millisecond, format.Micros: time.Microsecond, format.Nanos: time.Nanosecond}

func integerType(physical format.Type, l *format.Logical) vector.Type {
	signed, unsigned := vector.KindInt32, vector.KindUint32
	switch {
	case l.Kind == format.LogicalTime:
		return vector.Type{Kind: vector.KindTime, Unit: units[l.Unit], UTC: l.UTC}
	case l.Kind == format.LogicalTimestamp && physical == format.Int64:
		return vector.Type{Kind: vector.KindTimestamp, Unit: units[l.Unit], UTC: l.UTC}
	case l.Kind == format.LogicalDate && physical == format.Int32:
		return vector.Type{Kind: vector.KindDate}
	case physical == format.Int64:
		signed, unsigned = vector.KindInt64, vector.KindUint64
	case l.Kind == format.LogicalInteger && l.BitWidth == 8:
		signed, unsigned = vector.KindInt8, vector.KindUint8
	case l.Kind == format.LogicalInteger && l.BitWidth == 16:
		signed, unsigned = vector.KindInt16, vector.KindUint16
	}
	if l.Kind == format.LogicalInteger && !l.Signed {
		return vector.Type{Kind: unsigned}
	}
	return vector.Type{Kind: signed}
}

// crsOf returns a geometry's CRS. It resolves a "projjson:" reference to the footer's metadata, since the
// type may be used apart from its file.
func crsOf(l *format.Logical, pairs []format.KeyValue) string {
	key, isReference := strings.CutPrefix(l.CRS, "projjson:")
	for i := 0; isReference && i < len(pairs); i++ {
		if pairs[i].Key == key && pairs[i].Value != "" {
			return pairs[i].Value
		}
	}
	return cmp.Or(l.CRS, "OGC:CRS84")
}

func byteArrayType(l *format.Logical, options Options) vector.Type {
	switch logical := l.Kind; {
	case logical == format.LogicalString, logical == format.LogicalNone && options.BinaryAsString:
		return vector.Type{Kind: vector.KindString}
	case logical == format.LogicalEnum:
		return vector.Type{Kind: vector.KindString, Content: vector.ContentEnum}
	case logical == format.LogicalJSON:
		return vector.Type{Kind: vector.KindString, Content: vector.ContentJSON}
	case logical == format.LogicalBSON:
		return vector.Type{Kind: vector.KindBinary, Content: vector.ContentBSON}
	case logical == format.LogicalGeometry:
		return vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeometry, CRS: crsOf(l, options.KeyValues)}
	case logical == format.LogicalGeography:
		return vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeography, CRS: crsOf(l, options.KeyValues), Edges: l.Edges.String()}
	default:
		return vector.Type{Kind: vector.KindBinary}
	}
}

var fixedKinds = map[format.LogicalKind]vector.Kind{
	format.LogicalUUID:     vector.KindUUID,
	format.LogicalFloat16:  vector.KindFloat16,
	format.LogicalInterval: vector.KindInterval,
}

func fixedType(logical format.LogicalKind, size int) vector.Type {
	if t := (vector.Type{Kind: fixedKinds[logical]}); t.Width() == size {
		return t
	}
	return vector.Type{Kind: vector.KindFixedBinary, Size: size}
}

// MaxDigits is the most that a vector's decimal has.
const MaxDigits = 76

// IsTooWide reports whether a leaf is a decimal that states more than MaxDigits, or a negative scale.
// Its type has MaxDigits, and a value that needs more is an error.
func IsTooWide(leaf *Node) bool {
	l := &leaf.Element.Logical
	return leaf.Field.Type.Kind == vector.KindDecimal && (max(l.Precision, l.Scale) > MaxDigits || l.Scale < 0)
}

func decimalType(e *format.SchemaElement) (vector.Type, bool) {
	if e.Type == format.Boolean || e.Type == format.Int96 || e.Type == format.Float || e.Type == format.Double {
		return vector.Type{}, false
	}
	precision, scale := int(e.Logical.Precision), int(e.Logical.Scale)
	if scale < 0 { // reading it is an error
		precision, scale = MaxDigits, 0
	}
	if precision <= 0 {
		// The scale alone says what the values mean, so take all that the storage can hold.
		precision = MaxDigits
		if width := StoredWidth(e); width > 0 {
			precision = min(precision, int((8*float64(width)-1)*math.Log10(2)))
		}
	}
	return vector.Type{Kind: vector.KindDecimal, Precision: min(max(precision, scale), MaxDigits), Scale: min(scale, MaxDigits)}, true
}

// StoredWidth returns the bytes of a leaf's PLAIN value, or 0 for booleans and byte arrays.
func StoredWidth(e *format.SchemaElement) int {
	switch e.Type {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return int(e.TypeLength)
	default:
		return 0
	}
}

// HasDefinedOrder reports whether the writer ordered a leaf's values as the type that they are read as.
// That is not so if their annotation is unknown, or was ignored.
func HasDefinedOrder(leaf *Node) bool {
	e, t := leaf.Element, &leaf.Field.Type
	switch kind := e.Logical.Kind; kind {
	case format.LogicalNone:
		return !e.UnknownLogical
	case format.LogicalInteger:
		return e.Type == format.Int32 || e.Type == format.Int64
	case format.LogicalString, format.LogicalEnum, format.LogicalJSON, format.LogicalBSON, format.LogicalUUID:
		return e.Type == format.ByteArray || e.Type == format.FixedLenByteArray
	default:
		return t.Kind == orderedKinds[kind] && !IsTooWide(leaf)
	}
}

var orderedKinds = map[format.LogicalKind]vector.Kind{
	format.LogicalDecimal: vector.KindDecimal, format.LogicalFloat16: vector.KindFloat16,
	format.LogicalDate: vector.KindDate, format.LogicalTime: vector.KindTime, format.LogicalTimestamp: vector.KindTimestamp,
}
