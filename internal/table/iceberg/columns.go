package iceberg

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// columns are the schema that a snapshot is read with, and the partition specs of all snapshots.
type columns struct {
	schemaParser
	schema *vector.Schema
	specs  map[int32]*spec
	// partitioning has the columns that some spec partitions by identity. Where a file's spec does, they are not read.
	partitioning *listing.Partitioning
	mappedNames  map[int32][]string // for files without field ids; nil without a name mapping
}

func newColumns(m *metadata, schemaID int32, limits *limit.Limits) (c *columns, err error) {
	at := slices.IndexFunc(m.Schemas, func(s *typeJSON) bool { return s.SchemaID == schemaID })
	if at < 0 {
		return nil, errs.Corrupt("it has no schema %d", schemaID)
	}
	c = &columns{schemaParser: schemaParser{limits: limits}, specs: map[int32]*spec{}}
	if c.schema, err = c.parse(m.Schemas[at]); err != nil {
		return nil, err
	}
	for _, other := range m.Schemas {
		c.addDroppedDefaults(other.Fields)
	}
	isIdentity := map[int32]bool{}
	for _, stated := range m.Specs {
		s := newSpec(stated)
		for _, f := range s.fields {
			isIdentity[f.sourceID] = isIdentity[f.sourceID] || f.transform == identity
		}
		c.specs[stated.ID] = s
	}
	var keys []vector.Field
	isTaken := map[string]bool{} // partition keys ignore case
	for _, f := range c.schema.Fields {
		if isIdentity[f.ID] && isPrimitive(&f.Type) && !isTaken[colpath.Fold(f.Name)] {
			keys, isTaken[colpath.Fold(f.Name)] = append(keys, f), true
		}
	}
	if c.partitioning, err = listing.NewPartitioning(keys); err != nil {
		return nil, err
	}
	if text, ok := m.Properties["schema.name-mapping.default"]; ok {
		var mapping []mappedField
		if err := json.Unmarshal([]byte(text), &mapping); err != nil {
			return nil, errs.Corrupt("its name mapping: %s", err.Error())
		}
		c.mappedNames = map[int32][]string{}
		c.addNames(mapping)
	}
	return c, nil
}

// addDroppedDefaults notes the defaults of the fields that only other schemas have, which may be keys of equality deletes.
func (c *columns) addDroppedDefaults(fields []fieldJSON) {
	for _, f := range fields {
		if f.ID != nil && !c.ids[*f.ID] && f.hasDefault() {
			c.defaults[*f.ID] = string(f.InitialDefault)
		}
		if f.Type != nil {
			c.addDroppedDefaults(f.Type.Fields)
		}
	}
}

// isPrimitive reports whether a type has bounds and partition values.
func isPrimitive(t *vector.Type) bool {
	return len(t.Fields) == 0 && t.Content == "" && t.Kind != vector.KindVariant && t.Kind != vector.KindStruct
}

type mappedField struct {
	ID     *int32        `json:"field-id"`
	Names  []string      `json:"names"`
	Fields []mappedField `json:"fields"`
}

func (c *columns) addNames(mapping []mappedField) {
	for _, f := range mapping {
		if f.ID != nil {
			c.mappedNames[*f.ID] = append(c.mappedNames[*f.ID], f.Names...)
		}
		c.addNames(f.Fields)
	}
}

func (c *columns) describe() dataset.Table {
	log := &dataset.LogRules{ByFieldID: true, StoredNames: c.mappedNames, Defaults: c.defaults, UnmarkedVariants: c.hasVariant}
	return dataset.Table{Schema: c.schema, Partitions: c.partitioning.Schema.Fields, Log: log}
}

// keyFields returns the fields of some ids, within the structs that hold them. A field that
// has been dropped comes from the last schema that had it.
func (x *index) keyFields(ids []int32) ([]vector.Field, error) {
	var keys []vector.Field
	for _, id := range ids {
		path := pathTo(x.schema.Fields, id)
		for i := len(x.Schemas) - 1; i >= 0 && path == nil; i-- {
			older, err := (&schemaParser{limits: x.limits}).parse(x.Schemas[i])
			if err != nil {
				return nil, err
			}
			path = pathTo(older.Fields, id)
			for j := range path {
				path[j].Name += fmt.Sprintf(" (dropped, id %d)", id) // another field may have the name now
			}
		}
		if path == nil || !isPrimitive(&path[len(path)-1].Type) {
			return nil, errs.Corrupt("the key of its equality deletes has the field id %d, which is not that of a primitive column", id)
		}
		keys = withPath(keys, path)
	}
	return keys, nil
}

// pathTo returns the field of an id, after the structs that lead to it, or nil.
func pathTo(fields []vector.Field, id int32) []vector.Field {
	for _, f := range fields {
		if f.ID == id {
			return []vector.Field{f}
		}
		if f.Type.Kind != vector.KindStruct {
			continue
		}
		if below := pathTo(f.Type.Fields, id); below != nil {
			f.Type.Fields = nil
			return append([]vector.Field{f}, below...)
		}
	}
	return nil
}

func withPath(fields, path []vector.Field) []vector.Field {
	if len(path) == 0 {
		return fields
	}
	at := slices.IndexFunc(fields, func(f vector.Field) bool { return f.ID == path[0].ID })
	if at < 0 {
		at, fields = len(fields), append(fields, path[0])
	}
	fields[at].Type.Fields = withPath(fields[at].Type.Fields, path[1:])
	return fields
}
