package delta

import (
	"fmt"
	"math"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// A schemaParser reads a schema in the JSON of Spark's StructType.
type schemaParser struct {
	limits        *limit.Limits
	physicalNames map[int32][]string // by field id; nil without column mapping
	hasVariant    bool
	numFields     int64
}

type object = map[string]any

// parse makes every field nullable, as a file may be older than it.
func (p *schemaParser) parse(text string) (*vector.Schema, error) {
	var root any
	if err := json.Unmarshal([]byte(text), &root, lenient); err != nil {
		return nil, errs.Corrupt("%s", err.Error())
	}
	t, err := p.parseType(root, 0)
	if err != nil {
		return nil, err
	}
	schema := adapt.Nullable(&vector.Schema{Fields: t.Fields})
	if _, err := vector.NewBuilder(schema); err != nil || t.Kind != vector.KindStruct {
		return nil, errs.Corrupt("it is not a valid struct: %v", err)
	}
	return schema, nil
}

func (p *schemaParser) parseType(node any, depth int64) (vector.Type, error) {
	p.numFields++
	if err := p.limits.Check(limit.Columns, p.numFields); err != nil {
		return vector.Type{}, err
	}
	if err := p.limits.Check(limit.SchemaDepth, depth); err != nil {
		return vector.Type{}, err
	}
	nested, isNested := node.(object)
	if !isNested {
		return p.parsePrimitive(fmt.Sprint(node))
	}
	var t vector.Type
	var err error
	addPart := func(name, key string) {
		if err == nil {
			part := vector.Field{Name: name}
			part.Type, err = p.parseType(nested[key], depth+2)
			t.Fields = append(t.Fields, part)
		}
	}
	switch kind, _ := nested["type"].(string); kind {
	case "struct":
		t.Kind = vector.KindStruct
		t.Fields, err = p.parseFields(nested["fields"], depth+1)
	case "array":
		t.Kind = vector.KindList
		addPart("element", "elementType")
	case "map":
		t.Kind = vector.KindMap
		addPart("key", "keyType")
		addPart("value", "valueType")
	case "udt":
		return p.parseType(nested["sqlType"], depth+1)
	default:
		err = errs.Unsupported("the type %q is not supported", kind)
	}
	return t, err
}

func (p *schemaParser) parsePrimitive(name string) (vector.Type, error) {
	if name == "void" {
		return vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}, nil
	}
	t, ok := sparktext.ParseJSONType(name)
	if !ok {
		return t, errs.Unsupported("the type %.80q is not supported", name)
	}
	p.hasVariant = p.hasVariant || t.Kind == vector.KindVariant
	return t, nil
}

func parseDecimalType(name string) (precision, scale int, ok bool) {
	t, _ := sparktext.ParseJSONType(name)
	return t.Precision, t.Scale, t.Kind == vector.KindDecimal
}

func (p *schemaParser) parseFields(node any, depth int64) ([]vector.Field, error) {
	nodes, isList := node.([]any)
	if !isList {
		return nil, errs.Corrupt("a struct has no fields")
	}
	fields := make([]vector.Field, len(nodes))
	for i, node := range nodes {
		stated, _ := node.(object)
		f, hasName := &fields[i], false
		if f.Name, hasName = stated["name"].(string); !hasName {
			return nil, errs.Corrupt("a field has no name")
		}
		annotations, _ := stated["metadata"].(object)
		err := checkTypeChanges(annotations)
		if err == nil {
			f.Type, err = p.parseType(stated["type"], depth)
		}
		if err == nil && p.physicalNames != nil {
			err = p.mapField(f, annotations)
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", f.Name, err)
		}
	}
	return fields, nil
}

func (p *schemaParser) mapField(f *vector.Field, annotations object) error {
	id, hasID := annotations["delta.columnMapping.id"].(float64)
	name, hasName := annotations["delta.columnMapping.physicalName"].(string)
	if !hasID || !hasName || id != math.Trunc(id) || math.Abs(id) > math.MaxInt32 || p.physicalNames[int32(id)] != nil {
		return errs.Corrupt("the table maps its columns, but this one has no physical name, or no id of its own")
	}
	f.HasID, f.ID, p.physicalNames[int32(id)] = true, int32(id), []string{name}
	return nil
}
