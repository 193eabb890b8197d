package format

// LogicalKind says what a physical type or a group stands for.
type LogicalKind int8

// The kinds of logical type, and of the converted types that came before them.
const (
	LogicalNone LogicalKind = iota
	LogicalString
	LogicalMap
	LogicalMapKeyValue
	LogicalList
	LogicalEnum
	LogicalDecimal
	LogicalDate
	LogicalTime
	LogicalTimestamp
	LogicalInteger
	LogicalNull // always null; the specification calls it UNKNOWN
	LogicalJSON
	LogicalBSON
	LogicalUUID
	LogicalFloat16
	LogicalInterval
	LogicalVariant
	LogicalGeometry
	LogicalGeography
)

func (k LogicalKind) String() string {
	return enumName("LogicalKind", int(k), "NONE", "STRING", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE",
		"TIME", "TIMESTAMP", "INTEGER", "UNKNOWN", "JSON", "BSON", "UUID", "FLOAT16", "INTERVAL", "VARIANT",
		"GEOMETRY", "GEOGRAPHY")
}

// Logical is a field's annotation: its logical type if that is known and whole,
// or else its converted type in the same form. Whether it suits the physical
// type, and whether a precision and scale make sense, is not checked.
type Logical struct {
	Kind             LogicalKind
	Precision, Scale int32    // of a decimal
	Unit             TimeUnit // of a time or timestamp
	UTC              bool     // of a time or timestamp
	BitWidth         int8     // of an integer: 8, 16, 32 or 64
	Signed           bool     // of an integer
	Edges            Edges    // of a geography
	CRS              string   // of a geometry or geography; empty for the default
}

// convertedTypes gives the meaning of each number of the ConvertedType enum.
var convertedTypes = [...]Logical{
	0:  {Kind: LogicalString},
	1:  {Kind: LogicalMap},
	2:  {Kind: LogicalMapKeyValue},
	3:  {Kind: LogicalList},
	4:  {Kind: LogicalEnum},
	5:  {Kind: LogicalDecimal},
	6:  {Kind: LogicalDate},
	7:  {Kind: LogicalTime, Unit: Millis, UTC: true},
	8:  {Kind: LogicalTime, Unit: Micros, UTC: true},
	9:  {Kind: LogicalTimestamp, Unit: Millis, UTC: true},
	10: {Kind: LogicalTimestamp, Unit: Micros, UTC: true},
	11: {Kind: LogicalInteger, BitWidth: 8},
	12: {Kind: LogicalInteger, BitWidth: 16},
	13: {Kind: LogicalInteger, BitWidth: 32},
	14: {Kind: LogicalInteger, BitWidth: 64},
	15: {Kind: LogicalInteger, BitWidth: 8, Signed: true},
	16: {Kind: LogicalInteger, BitWidth: 16, Signed: true},
	17: {Kind: LogicalInteger, BitWidth: 32, Signed: true},
	18: {Kind: LogicalInteger, BitWidth: 64, Signed: true},
	19: {Kind: LogicalJSON},
	20: {Kind: LogicalBSON},
	21: {Kind: LogicalInterval},
}

// logicalKinds gives the kind of each member of the LogicalType union.
var logicalKinds = [...]LogicalKind{
	1: LogicalString, 2: LogicalMap, 3: LogicalList, 4: LogicalEnum, 5: LogicalDecimal, 6: LogicalDate,
	7: LogicalTime, 8: LogicalTimestamp, 10: LogicalInteger, 11: LogicalNull, 12: LogicalJSON, 13: LogicalBSON,
	14: LogicalUUID, 15: LogicalFloat16, 16: LogicalVariant, 17: LogicalGeometry, 18: LogicalGeography,
}

// annotation picks between a field's logical type and its converted type, which
// is negative when absent and keeps its precision and scale beside it.
func annotation(logical Logical, convertedType, precision, scale int32) Logical {
	if uint32(convertedType) >= uint32(len(convertedTypes)) {
		return logical
	}
	converted := convertedTypes[convertedType]
	if converted.Kind == LogicalDecimal {
		converted.Precision, converted.Scale = precision, scale
	}
	// These two have no logical type, and parquet-mr writes UNKNOWN in its place.
	placeholder := logical.Kind == LogicalNull &&
		(converted.Kind == LogicalInterval || converted.Kind == LogicalMapKeyValue)
	if logical.Kind == LogicalNone || placeholder {
		return converted
	}
	return logical
}

// logicalType gives the zero Logical for a type that is unknown or not whole.
func (d *decoder) logicalType() (logical Logical) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		kind := LogicalNone
		if f.wire() == wireStruct && uint64(f.id()) < uint64(len(logicalKinds)) {
			kind = logicalKinds[f.id()]
		}
		switch kind {
		case LogicalNone:
			d.skip(f)
		case LogicalDecimal:
			logical = d.decimalType()
		case LogicalTime, LogicalTimestamp:
			logical = d.timeType(kind)
		case LogicalInteger:
			logical = d.intType()
		case LogicalGeometry, LogicalGeography:
			logical = d.geoType(kind)
		default:
			logical = Logical{Kind: kind}
			d.skip(f)
		}
	}
	return logical
}

func (d *decoder) decimalType() Logical {
	const scale, precision = 1, 2
	s := d.scalars()
	if !s.seen.has(scale) || !s.seen.has(precision) {
		return Logical{}
	}
	return Logical{Kind: LogicalDecimal, Precision: s.i32[precision], Scale: s.i32[scale]}
}

func (d *decoder) timeType(kind LogicalKind) Logical {
	logical, hasZone := Logical{Kind: kind}, false
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireTrue, 1<<4 | wireFalse:
			logical.UTC, hasZone = f.isTrue(), true
		case 2<<4 | wireStruct:
			logical.Unit = TimeUnit(d.unionMember(int8(Nanos)))
		default:
			d.skip(f)
		}
	}
	if !hasZone || logical.Unit == 0 {
		return Logical{}
	}
	return logical
}

func (d *decoder) intType() Logical {
	logical, hasSign := Logical{Kind: LogicalInteger}, false
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI8:
			logical.BitWidth = int8(d.byte())
		case 2<<4 | wireTrue, 2<<4 | wireFalse:
			logical.Signed, hasSign = f.isTrue(), true
		default:
			d.skip(f)
		}
	}
	if width := logical.BitWidth; !hasSign || width != 8 && width != 16 && width != 32 && width != 64 {
		return Logical{}
	}
	return logical
}

// unionMember reads a union of empty structs numbered from 1 to last, and
// returns the number of the one that is set, or 0 if it is none of them.
func (d *decoder) unionMember(last int8) (member int8) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		if f.wire() == wireStruct && f.id() >= 1 && f.id() <= int64(last) {
			member = int8(f.id())
		}
		d.skip(f)
	}
	return member
}
