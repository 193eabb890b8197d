package vector

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Kind is the family of a [Type]. Later releases may add kinds.
type Kind uint8

// The kinds.
const (
	KindBool Kind = iota + 1
	KindInt8
	KindInt16
	KindInt32
	KindInt64
	KindUint8
	KindUint16
	KindUint32
	KindUint64
	KindFloat16
	KindFloat32
	KindFloat64
	KindDecimal
	KindString
	KindBinary
	KindFixedBinary
	KindUUID
	KindDate
	KindTime
	KindTimestamp
	KindInterval
	KindList
	KindMap
	KindStruct
	KindVariant
	KindDuration
)

var kindNames = [...]string{
	KindBool: "bool",
	KindInt8: "int8", KindInt16: "int16", KindInt32: "int32", KindInt64: "int64",
	KindUint8: "uint8", KindUint16: "uint16", KindUint32: "uint32", KindUint64: "uint64",
	KindFloat16: "float16", KindFloat32: "float32", KindFloat64: "float64", KindDecimal: "decimal",
	KindString: "string", KindBinary: "binary", KindFixedBinary: "fixed_binary", KindUUID: "uuid",
	KindDate: "date", KindTime: "time", KindTimestamp: "timestamp", KindInterval: "interval",
	KindList: "list", KindMap: "map", KindStruct: "struct", KindVariant: "variant", KindDuration: "duration",
}

func (k Kind) String() string {
	if !k.known() {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

func (k Kind) known() bool { return k >= KindBool && int(k) < len(kindNames) }

// Content says what a column holds, where the writer said more than its kind
// does. It is empty otherwise. Later releases may add values.
type Content string

// The known contents.
const (
	ContentEnum Content = "enum" // of a string
	ContentJSON Content = "json" // of a string
	ContentBSON Content = "bson" // of a binary

	// These are binaries in WKB.
	ContentGeometry  Content = "geometry"
	ContentGeography Content = "geography"

	// ContentNull marks a column that holds only nulls. Its kind is that of its storage, and means nothing.
	ContentNull Content = "null"
)

// A Type is a logical type. Fields that do not apply to its Kind are zero.
type Type struct {
	Kind Kind

	// UTC marks a time or timestamp as adjusted to UTC. Without it the value
	// is a reading of a clock in no particular zone.
	UTC bool
	// HasNanos marks a timestamp in microseconds whose remaining nanoseconds are in [Vector.Nanos], as for INT96.
	HasNanos bool
	// Categorical marks values that the writer drew from a set of categories, and
	// Ordered that it ranked them. Neither changes how values are read or compared.
	Categorical, Ordered bool

	// Unit is the tick of a time, timestamp or duration: a millisecond, a
	// microsecond or a nanosecond. That of a duration may also be a second.
	Unit time.Duration
	// Zone is the time zone in which the writer showed a timestamp that is adjusted
	// to UTC, such as "Europe/Paris" or "+05:30". It is empty for UTC itself.
	Zone string

	// Precision and Scale count a decimal's digits: in all, and after the point.
	Precision, Scale int

	// Size is the length of a fixed binary in bytes, or of a fixed-size list in elements.
	Size int

	Content Content

	// CRS is the coordinate reference system of a geometry or geography: "OGC:CRS84", unless its file names another.
	// For "projjson:KEY" it is the PROJJSON that the footer has under that key.
	CRS string
	// Edges is how a geography joins its points: "spherical", "vincenty", "thomas", "andoyer", "karney" or "unknown".
	Edges string

	// Fields holds a struct's fields, a list's element, or a map's key and value.
	Fields []Field
}

// A Field is a column, or a part of a nested one.
type Field struct {
	Name     string
	Type     Type
	Nullable bool

	// ID is the field id that table formats identify a column by, if HasID.
	HasID bool
	ID    int32
}

// A Schema lists the columns of a batch. One that a file, a scan or a batch
// returns is shared, and must not be changed.
type Schema struct {
	Fields []Field
}

// Index returns the position of the first column with exactly that name, or -1.
func (s *Schema) Index(name string) int {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return i
		}
	}
	return -1
}

// String prints a column a line.
func (s *Schema) String() string { return joinFields(s.Fields, "\n") }

// String prints the name and the type, as in "price: decimal(15,2) not null".
// A name is quoted if it holds unprintable characters, or could be taken for a part of the syntax.
func (f Field) String() string {
	name := printable(f.Name)
	hasComment := slices.ContainsFunc([]string{"--", "/*", "//", "# "}, func(mark string) bool { return strings.Contains(f.Name, mark) })
	if hasComment || strings.ContainsAny(f.Name, ",:<") || strings.IndexAny(f.Name, " `'>“”‘’();-*•") == 0 || strings.HasSuffix(f.Name, " ") {
		name = strconv.Quote(f.Name)
	}
	return name + ": " + f.typeText()
}

func printable(text string) string {
	if quoted := strconv.Quote(text); text == "" || quoted[1:len(quoted)-1] != text {
		return quoted
	}
	return text
}

func (f *Field) typeText() string {
	if f.Nullable {
		return f.Type.String()
	}
	return f.Type.String() + " not null"
}

// String prints the type with its parameters, as in "list<timestamp(us, UTC)>".
func (t Type) String() string {
	switch {
	case t.Categorical:
		t.Categorical = false
		if t.Ordered {
			return "categorical<" + t.String() + ", ordered>"
		}
		return "categorical<" + t.String() + ">"
	case t.Content == ContentGeometry:
		return fmt.Sprintf("geometry(%s)", printable(t.CRS))
	case t.Content == ContentGeography:
		return fmt.Sprintf("geography(%s, %s)", printable(t.CRS), t.Edges)
	case t.Content != "":
		return fmt.Sprintf("%v(%s)", t.Kind, t.Content)
	case t.Kind == KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == KindFixedBinary:
		return fmt.Sprintf("fixed_binary(%d)", t.Size)
	case t.Kind == KindTime || t.Kind == KindTimestamp || t.Kind == KindDuration:
		return fmt.Sprintf("%v(%s)", t.Kind, t.unitAndZone())
	case t.Kind == KindList && len(t.Fields) == 1 && t.Size > 0:
		return fmt.Sprintf("list<%s, %d>", t.Fields[0].typeText(), t.Size)
	case t.Kind == KindList && len(t.Fields) == 1:
		return "list<" + t.Fields[0].typeText() + ">"
	case t.Kind == KindMap && len(t.Fields) == 2:
		return "map<" + t.Fields[0].Type.String() + ", " + t.Fields[1].typeText() + ">"
	case t.Kind == KindStruct:
		return "struct<" + joinFields(t.Fields, ", ") + ">"
	default:
		return t.Kind.String()
	}
}

func (t *Type) unitAndZone() string {
	text := unitNames[t.Unit]
	if t.HasNanos {
		text += "+ns"
	}
	if t.UTC {
		text += ", " + printable(cmp.Or(t.Zone, "UTC"))
	}
	return text
}

var unitNames = map[time.Duration]string{time.Second: "s", time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}

func joinFields(fields []Field, separator string) string {
	texts := make([]string, len(fields))
	for i := range fields {
		texts[i] = fields[i].String()
	}
	return strings.Join(texts, separator)
}
