package iceberg

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/vector"
)

// A typeJSON is the name of a primitive type, or the object of a nested one. A schema is a struct.
type typeJSON struct {
	primitive string
	nestedJSON
}

type nestedJSON struct {
	Type     string      `json:"type"`
	SchemaID int32       `json:"schema-id"`
	Fields   []fieldJSON `json:"fields"`
	Element  *typeJSON   `json:"element"`
	Key      *typeJSON   `json:"key"`
	Value    *typeJSON   `json:"value"`
}

type fieldJSON struct {
	ID             *int32         `json:"id"`
	Name           string         `json:"name"`
	Type           *typeJSON      `json:"type"`
	InitialDefault jsontext.Value `json:"initial-default"`
}

func (f *fieldJSON) hasDefault() bool {
	return len(f.InitialDefault) > 0 && f.InitialDefault.Kind() != 'n'
}

func (t *typeJSON) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() == '"' {
		return json.UnmarshalDecode(in, &t.primitive)
	}
	return json.UnmarshalDecode(in, &t.nestedJSON)
}

var primitives = map[string]vector.Type{
	"boolean": {Kind: vector.KindBool}, "int": {Kind: vector.KindInt32}, "long": {Kind: vector.KindInt64},
	"float": {Kind: vector.KindFloat32}, "double": {Kind: vector.KindFloat64}, "date": {Kind: vector.KindDate},
	"string": {Kind: vector.KindString}, "binary": {Kind: vector.KindBinary}, "uuid": {Kind: vector.KindUUID},
	"variant":        {Kind: vector.KindVariant},
	"time":           {Kind: vector.KindTime, Unit: time.Microsecond},
	"timestamp":      {Kind: vector.KindTimestamp, Unit: time.Microsecond},
	"timestamptz":    {Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true},
	"timestamp_ns":   {Kind: vector.KindTimestamp, Unit: time.Nanosecond},
	"timestamptz_ns": {Kind: vector.KindTimestamp, Unit: time.Nanosecond, UTC: true},
	"unknown":        {Kind: vector.KindInt32, Content: vector.ContentNull},
}

// withParameters matches a type or a transform such as decimal(9, 2) or bucket[16].
var withParameters = regexp.MustCompile(`^(\w+)\s*(?:[(\[]\s*([^,]*?)\s*(?:,\s*(.*?)\s*)?[)\]])?$`)

// splitName returns the name, in lower case, and the parameters of a type or a transform.
func splitName(text string) (name, first, second string) {
	m := withParameters.FindStringSubmatch(text)
	if m == nil {
		return "", "", ""
	}
	return strings.ToLower(m[1]), m[2], m[3]
}

func parsePrimitive(text string) (vector.Type, error) {
	if t, ok := primitives[text]; ok {
		return t, nil
	}
	name, first, second := splitName(text)
	size, sizeErr := strconv.Atoi(first)
	scale, scaleErr := strconv.Atoi(second)
	shape := vector.Type{Kind: vector.KindBinary, Content: vector.Content(name), CRS: cmp.Or(strings.Trim(first, `'"`), "OGC:CRS84")}
	switch {
	case name == "decimal" && sizeErr == nil && scaleErr == nil:
		return vector.Type{Kind: vector.KindDecimal, Precision: size, Scale: scale}, nil
	case name == "fixed" && sizeErr == nil:
		return vector.Type{Kind: vector.KindFixedBinary, Size: size}, nil
	case name == "geometry":
		return shape, nil
	case name == "geography":
		shape.Edges = cmp.Or(strings.ToLower(strings.Trim(second, `'"`)), "spherical")
		return shape, nil
	default:
		return vector.Type{}, errs.Unsupported("the type %.80q is not supported", text)
	}
}

// A schemaParser converts one schema, and notes what it says of each field id.
type schemaParser struct {
	limits     *limit.Limits
	defaults   map[int32]string // as JSON
	ids        map[int32]bool
	hasVariant bool
	numFields  int64
}

// parse makes every field nullable, as a file may be older than it.
func (p *schemaParser) parse(stated *typeJSON) (*vector.Schema, error) {
	p.ids, p.defaults = map[int32]bool{}, map[int32]string{}
	fields, err := p.parseFields(stated.Fields, 1)
	if err != nil {
		return nil, err
	}
	schema := adapt.Nullable(&vector.Schema{Fields: fields})
	if _, err := vector.NewBuilder(schema); err != nil {
		return nil, errs.Corrupt("its schema: %w", err)
	}
	return schema, nil
}

func (p *schemaParser) parseFields(stated []fieldJSON, depth int64) ([]vector.Field, error) {
	fields := make([]vector.Field, len(stated))
	for i, s := range stated {
		if s.ID == nil || p.ids[*s.ID] {
			return nil, errs.Corrupt("the column %q has no id of its own", s.Name)
		}
		p.ids[*s.ID] = true
		t, err := p.parseType(s.Type, depth)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", s.Name, err)
		}
		fields[i] = vector.Field{Name: s.Name, Type: t, HasID: true, ID: *s.ID}
		if s.hasDefault() {
			p.defaults[*s.ID] = string(s.InitialDefault)
		}
	}
	return fields, nil
}

func (p *schemaParser) parseType(stated *typeJSON, depth int64) (t vector.Type, err error) {
	p.numFields++
	if err := cmp.Or(p.limits.Check(limit.Columns, p.numFields), p.limits.Check(limit.SchemaDepth, depth)); err != nil {
		return t, err
	}
	addPart := func(name string, stated *typeJSON) {
		if err == nil {
			part := vector.Field{Name: name}
			part.Type, err = p.parseType(stated, depth+2)
			t.Fields = append(t.Fields, part)
		}
	}
	switch {
	case stated == nil:
		err = errs.Corrupt("it has no type")
	case stated.Type == "struct":
		t.Kind = vector.KindStruct
		t.Fields, err = p.parseFields(stated.Fields, depth+1)
	case stated.Type == "list":
		t.Kind = vector.KindList
		addPart("element", stated.Element)
	case stated.Type == "map":
		t.Kind = vector.KindMap
		addPart("key", stated.Key)
		addPart("value", stated.Value)
	default:
		t, err = parsePrimitive(cmp.Or(stated.primitive, stated.Type))
		p.hasVariant = p.hasVariant || t.Kind == vector.KindVariant
	}
	return t, err
}
