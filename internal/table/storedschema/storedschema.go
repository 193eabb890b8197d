// Package storedschema is the JSON of columns in a split, which every later release must read.
package storedschema

import (
	"time"

	"github.com/parqvec/parqvec/vector"
)

// A Field is a vector.Field. It is a type of its own, so that renaming one of that cannot change what is stored.
type Field struct {
	Name        string         `json:"name"`
	Kind        string         `json:"kind"`
	Nullable    bool           `json:"nullable,omitempty"`
	ID          *int32         `json:"id,omitempty"`
	UTC         bool           `json:"utc,omitempty"`
	HasNanos    bool           `json:"hasNanos,omitempty"`
	Categorical bool           `json:"categorical,omitempty"`
	Ordered     bool           `json:"ordered,omitempty"`
	Zone        string         `json:"zone,omitempty"`
	UnitNanos   time.Duration  `json:"unitNanos,omitempty"`
	Precision   int            `json:"precision,omitempty"`
	Scale       int            `json:"scale,omitempty"`
	Size        int            `json:"size,omitempty"`
	Content     vector.Content `json:"content,omitempty"`
	CRS         string         `json:"crs,omitempty"`
	Edges       string         `json:"edges,omitempty"`
	Fields      []Field        `json:"fields,omitempty"`
}

// Of returns the stored form of fields, and appends their names, at any depth, to *names.
func Of(fields []vector.Field, names *[]string) (stored []Field) {
	for _, f := range fields {
		t := &f.Type
		*names = append(*names, f.Name)
		stored = append(stored, Field{
			Name: f.Name, Kind: t.Kind.String(), Nullable: f.Nullable, UTC: t.UTC, UnitNanos: t.Unit,
			HasNanos: t.HasNanos, Categorical: t.Categorical, Ordered: t.Ordered, Zone: t.Zone,
			Precision: t.Precision, Scale: t.Scale, Size: t.Size, Content: t.Content, CRS: t.CRS, Edges: t.Edges,
			Fields: Of(t.Fields, names),
		})
		if f.HasID {
			stored[len(stored)-1].ID = &f.ID
		}
	}
	return stored
}

// Fields is the inverse of [Of].
func Fields(stored []Field) (fields []vector.Field) {
	for _, f := range stored {
		field := vector.Field{Name: f.Name, Nullable: f.Nullable, Type: vector.Type{
			Kind: kindNamed(f.Kind), UTC: f.UTC, Unit: f.UnitNanos,
			HasNanos: f.HasNanos, Categorical: f.Categorical, Ordered: f.Ordered, Zone: f.Zone,
			Precision: f.Precision, Scale: f.Scale, Size: f.Size, Content: f.Content, CRS: f.CRS, Edges: f.Edges,
			Fields: Fields(f.Fields),
		}}
		if f.ID != nil {
			field.HasID, field.ID = true, *f.ID
		}
		fields = append(fields, field)
	}
	return fields
}

// kindNamed returns 0, which is no kind, for an unknown name.
func kindNamed(name string) vector.Kind {
	kind := vector.Kind(1)
	for kind != 0 && kind.String() != name {
		kind++
	}
	return kind
}
