package schematext

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// plainKinds has the types that take no arguments, by our names and by Spark's.
var plainKinds = map[string]vector.Kind{
	"bool": vector.KindBool, "boolean": vector.KindBool,
	"int8": vector.KindInt8, "tinyint": vector.KindInt8, "byte": vector.KindInt8,
	"int16": vector.KindInt16, "smallint": vector.KindInt16, "short": vector.KindInt16,
	"int32": vector.KindInt32, "int": vector.KindInt32, "integer": vector.KindInt32,
	"int64": vector.KindInt64, "bigint": vector.KindInt64, "long": vector.KindInt64,
	"uint8": vector.KindUint8, "uint16": vector.KindUint16, "uint32": vector.KindUint32, "uint64": vector.KindUint64,
	"float16": vector.KindFloat16,
	"float32": vector.KindFloat32, "float": vector.KindFloat32, "real": vector.KindFloat32,
	"float64": vector.KindFloat64, "double": vector.KindFloat64,
	"string": vector.KindString, "binary": vector.KindBinary, "uuid": vector.KindUUID,
	"date": vector.KindDate, "interval": vector.KindInterval, "variant": vector.KindVariant,
}

// makers has the types that take arguments in parentheses.
var makers = map[string]func(arguments []string) (vector.Type, error){
	"decimal": decimal, "dec": decimal, "numeric": decimal,
	"char": boundedString, "varchar": boundedString, "fixed_binary": fixedBinary,
	"time": clock(vector.KindTime, false), "duration": clock(vector.KindDuration, false),
	"timestamp":     clock(vector.KindTimestamp, true),
	"timestamp_ltz": clockInZone(true), "timestamp_ntz": clockInZone(false),
	"geometry": geometry, "geography": geography, "null": null, "void": null,
}

var nestedNames = []string{"list", "array", "map", "struct", "categorical"}

func isTypeName(word string) bool {
	return plainKinds[word] != 0 || makers[word] != nil || slices.Contains(nestedNames, word)
}

func (p *parser) dataType() vector.Type {
	start := trimBlanks(p.rest)
	word, rest := cutWord(start)
	switch {
	case word == "" && start != "":
		p.fail(start, "expected a type, not %.20q (a name that holds a comma or a colon goes in `backquotes`)", start)
		return vector.Type{}
	case word == "":
		p.expected("a type")
		return vector.Type{}
	case !isTypeName(word):
		p.fail(start, "there is no type %.40q%s", start[:len(start)-len(rest)], suggestType(word))
		return vector.Type{}
	}
	p.rest = rest
	if slices.Contains(nestedNames, word) {
		return p.nested(word)
	}
	t, err := leaf(word, p.arguments())
	if err != nil {
		p.fail(start, "%v", err)
	}
	return t
}

func suggestType(word string) string {
	var known []vector.Field
	for kind := vector.KindBool; isTypeName(kind.String()); kind++ {
		known = append(known, vector.Field{Name: kind.String()})
	}
	return colpath.Suggestion(word, append(known, vector.Field{Name: "bigint"}, vector.Field{Name: "double"}))
}

func (p *parser) nested(word string) (t vector.Type) {
	p.depth++
	if p.depth > maxDepth {
		p.fail(p.rest, "the types nest deeper than the limit of %d", maxDepth)
		return t
	}
	p.expect("<")
	switch word {
	case "struct":
		t = vector.Type{Kind: vector.KindStruct, Fields: p.fields()}
	case "map":
		key := p.part("key")
		key.Nullable = false
		p.expect(",")
		t = vector.Type{Kind: vector.KindMap, Fields: []vector.Field{key, p.part("value")}}
	case "categorical":
		t = p.part("").Type
		t.Categorical, t.Ordered = true, p.accept(",")
		if t.Ordered && !p.acceptWords("ordered") {
			p.expected(`"ordered"`)
		}
	default:
		t = vector.Type{Kind: vector.KindList, Fields: []vector.Field{p.part("element")}}
		if p.accept(",") {
			t.Size = p.listSize()
		}
	}
	p.expect(">")
	p.depth--
	return t
}

// part reads the type of a field that has no name in the text, and so may start on a new line.
func (p *parser) part(name string) vector.Field {
	p.skipSpace()
	return p.field(name)
}

func (p *parser) listSize() int {
	word, rest := cutWord(p.rest)
	size := positive(word)
	if size == 0 {
		p.expected("the size of the list")
		return 0
	}
	p.rest = rest
	return size
}

// positive returns 0 for text that is no positive number of 32 bits.
func positive(text string) int {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int(max(n, 0))
}

// contentKinds has the kind that each content belongs to.
var contentKinds = map[vector.Content]vector.Kind{
	vector.ContentEnum: vector.KindString, vector.ContentJSON: vector.KindString, vector.ContentBSON: vector.KindBinary,
}

func leaf(word string, arguments []string) (vector.Type, error) {
	if maker := makers[word]; maker != nil {
		return maker(arguments)
	}
	t := vector.Type{Kind: plainKinds[word], Content: vector.Content(strings.ToLower(strings.Join(arguments, ",")))}
	if arguments != nil && t.Content != vector.ContentNull && contentKinds[t.Content] != t.Kind {
		return t, errors.New(word + " does not take these arguments")
	}
	return t, nil
}

func null(arguments []string) (vector.Type, error) {
	if arguments != nil {
		return vector.Type{}, errors.New("the null type takes no arguments")
	}
	return vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}, nil
}

func decimal(arguments []string) (vector.Type, error) {
	const maxDigits = 76
	t := vector.Type{Kind: vector.KindDecimal, Precision: 10} // as in Spark
	var err error
	if len(arguments) > 0 {
		t.Precision = positive(arguments[0])
	}
	if len(arguments) > 1 {
		t.Scale, err = strconv.Atoi(arguments[1])
	}
	if err != nil || len(arguments) > 2 || t.Precision < 1 || t.Precision > maxDigits || t.Scale < 0 || t.Scale > t.Precision {
		return t, errors.New("a decimal takes a precision from 1 to 76 and a scale from 0 to that, as in decimal(15,2)")
	}
	return t, nil
}

// boundedString makes char and varchar. It ignores the length, which constrains only writers.
func boundedString(arguments []string) (vector.Type, error) {
	if len(arguments) > 1 || len(arguments) == 1 && positive(arguments[0]) == 0 {
		return vector.Type{}, errors.New("char and varchar take a length, as in varchar(20)")
	}
	return vector.Type{Kind: vector.KindString}, nil
}

func fixedBinary(arguments []string) (vector.Type, error) {
	if len(arguments) != 1 || positive(arguments[0]) == 0 {
		return vector.Type{}, errors.New("fixed_binary takes a number of bytes, as in fixed_binary(16)")
	}
	return vector.Type{Kind: vector.KindFixedBinary, Size: positive(arguments[0])}, nil
}

var (
	unitsByName = map[string]time.Duration{
		"s": time.Second, "ms": time.Millisecond, "us": time.Microsecond, "µs": time.Microsecond, "ns": time.Nanosecond,
		"us+ns": time.Microsecond,
	}
	unitsByDigits = map[string]time.Duration{"3": time.Millisecond, "6": time.Microsecond, "9": time.Nanosecond}
)

// clock makes times, timestamps and durations. Our syntax gives the unit, and then an optional zone. Spark's
// gives the fractional digits or nothing, and utcInDDL then says whether the type is in UTC.
func clock(kind vector.Kind, utcInDDL bool) func([]string) (vector.Type, error) {
	return func(arguments []string) (vector.Type, error) {
		t := vector.Type{Kind: kind, Unit: time.Microsecond, UTC: utcInDDL}
		if arguments == nil {
			return t, nil
		}
		unit := strings.ToLower(arguments[0])
		t.Unit = unitsByDigits[unit]
		if t.Unit == 0 {
			t.Unit, t.HasNanos, t.UTC = unitsByName[unit], unit == "us+ns", false
		}
		if len(arguments) > 1 {
			t.UTC = true
			if !strings.EqualFold(arguments[1], "UTC") {
				t.Zone = arguments[1]
			}
		}
		switch {
		case kind == vector.KindDuration && (t.Unit == 0 || t.HasNanos || t.UTC):
			return t, errors.New("a duration takes a unit of s, ms, us or ns, as in duration(us)")
		case kind != vector.KindDuration && (t.Unit == 0 || t.Unit == time.Second || len(arguments) > 2 || t.HasNanos && kind == vector.KindTime):
			return t, errors.New("a " + kind.String() + " takes a unit of ms, us or ns and may take a zone, as in " + kind.String() + "(us, UTC)")
		}
		return t, nil
	}
}

// clockInZone makes Spark's timestamps whose names say whether they are in UTC.
func clockInZone(utc bool) func([]string) (vector.Type, error) {
	return func(arguments []string) (vector.Type, error) {
		if len(arguments) > 1 {
			return vector.Type{}, errors.New("only timestamp takes a zone, as in timestamp(us, UTC)")
		}
		t, err := clock(vector.KindTimestamp, utc)(arguments)
		t.UTC = utc
		return t, err
	}
}

// crsOf rejoins a coordinate reference system that was split into arguments at its commas.
func crsOf(arguments []string) string { return cmp.Or(strings.Join(arguments, ","), "OGC:CRS84") }

func geometry(arguments []string) (vector.Type, error) { //nolint:unparam // it is one of the makers
	return vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeometry, CRS: crsOf(arguments)}, nil
}

var edges = []string{"spherical", "vincenty", "thomas", "andoyer", "karney", "unknown"}

func geography(arguments []string) (vector.Type, error) {
	edge := edges[0]
	if last := len(arguments) - 1; last > 0 {
		edge, arguments = strings.ToLower(arguments[last]), arguments[:last]
	}
	if !slices.Contains(edges, edge) {
		return vector.Type{}, errors.New("the edges of a geography are one of " + strings.Join(edges, ", "))
	}
	return vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeography, CRS: crsOf(arguments), Edges: edge}, nil
}
