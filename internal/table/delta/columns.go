package delta

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// columns are a table's schema and partitioning, with the names and ids that its files have for them.
type columns struct {
	schemaParser
	schema       *vector.Schema
	byID         bool
	partitioning *listing.Partitioning
}

func newColumns(m *metadata, p *protocol, limits *limit.Limits) (*columns, error) {
	if m.Format.Provider != "parquet" && m.Format.Provider != "" {
		return nil, errs.Unsupported("its files are in the format %q, and not Parquet", m.Format.Provider)
	}
	c := &columns{schemaParser: schemaParser{limits: limits}}
	switch mode := strings.ToLower(m.Configuration["delta.columnMapping.mode"]); {
	case mode == "" || mode == "none" || !p.allowsColumnMapping():
	case mode == "name" || mode == "id":
		c.physicalNames, c.byID = map[int32][]string{}, mode == "id"
	default:
		return nil, errs.Unsupported("the column mapping mode %q is not supported", mode)
	}
	var err error
	if c.schema, err = c.parse(m.SchemaString); err != nil {
		return nil, fmt.Errorf("its schema: %w", err)
	}
	var keys []vector.Field
	for _, name := range m.PartitionColumns {
		i := listing.FieldNamed(c.schema.Fields, name)
		if i < 0 || listing.FieldNamed(keys, name) >= 0 {
			return nil, errs.Corrupt("its partition column %q is not in its schema, or is named twice", name)
		}
		keys = append(keys, c.schema.Fields[i])
	}
	c.partitioning, err = listing.NewPartitioning(keys)
	return c, err
}

func (c *columns) describe() dataset.Table {
	t := dataset.Table{Schema: c.schema, Partitions: c.partitioning.Schema.Fields}
	t.Log = &dataset.LogRules{ByFieldID: c.byID, UnmarkedVariants: c.hasVariant && !c.hasLookalike(c.schema.Fields)}
	if !c.byID {
		t.Log.StoredNames = c.physicalNames
	}
	return t
}

// hasLookalike reports whether a struct among the fields would be taken for a variant that lacks its annotation.
func (c *columns) hasLookalike(fields []vector.Field) bool {
	isBinary := func(f vector.Field, name string) bool {
		return f.Type.Kind == vector.KindBinary && c.physicalName(&f) == name
	}
	isMetadata := func(f vector.Field) bool { return isBinary(f, "metadata") }
	isOther := func(f vector.Field) bool {
		return !isMetadata(f) && !isBinary(f, "value") && c.physicalName(&f) != "typed_value"
	}
	return slices.ContainsFunc(fields, func(f vector.Field) bool {
		parts := f.Type.Fields
		return len(parts) > 1 && slices.ContainsFunc(parts, isMetadata) && !slices.ContainsFunc(parts, isOther) || c.hasLookalike(parts)
	})
}

// physicalName returns the name of a field in statistics and partition values.
func (c *columns) physicalName(f *vector.Field) string {
	if f.HasID {
		return c.physicalNames[f.ID][0]
	}
	return f.Name
}

// valuesOf returns the values of a partition, or nil if the pruner rules it out.
func (c *columns) valuesOf(p *partition, pruner *listing.Pruner) (*listing.Values, error) {
	pairs := make([]listing.Pair, len(c.partitioning.Schema.Fields))
	numFound := 0
	for i := range pairs {
		field := &c.partitioning.Schema.Fields[i]
		text, found := p.textOf(c.physicalName(field))
		pairs[i].Key = field.Name
		if found {
			numFound++
		}
		if text != nil && *text != "" {
			pairs[i].Value = text
		}
	}
	// A writer may leave a null out. Values under other names must not be taken for that.
	if numFound < min(len(pairs), len(p.texts)) {
		return nil, errs.Corrupt("its partition values in the log are not those of the table's partition columns")
	}
	values, err := c.partitioning.ValuesOf(pairs)
	if err != nil {
		return nil, errs.Corrupt("%w", err)
	}
	if ruledOut, err := pruner.RulesOut(pairs); ruledOut || err != nil {
		return nil, err
	}
	return &values, nil
}

func (p *partition) textOf(name string) (text *string, found bool) {
	if text, found = p.texts[name]; found {
		return text, true
	}
	for key, text := range p.texts {
		if strings.EqualFold(key, name) {
			return text, true
		}
	}
	return nil, false
}
