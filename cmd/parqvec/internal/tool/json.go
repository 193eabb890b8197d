package tool

import (
	"encoding/json"
	"iter"
	"time"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// These types are the JSON of schema and meta, which docs/tool.md describes.

type schemaJSON struct {
	Fields []fieldJSON `json:"fields"`
}

type fieldJSON struct {
	Name        string         `json:"name"`
	Type        string         `json:"type"`
	Nullable    bool           `json:"nullable"`
	ID          *int32         `json:"id,omitzero"`
	Precision   int            `json:"precision,omitzero"`
	Scale       *int           `json:"scale,omitzero"`
	Size        int            `json:"size,omitzero"`
	Unit        string         `json:"unit,omitzero"`
	UTC         *bool          `json:"utc,omitzero"`
	Zone        string         `json:"zone,omitzero"`
	HasNanos    bool           `json:"nanos,omitzero"`
	Categorical bool           `json:"categorical,omitzero"`
	Ordered     bool           `json:"ordered,omitzero"`
	Content     vector.Content `json:"content,omitzero"`
	CRS         string         `json:"crs,omitzero"`
	Edges       string         `json:"edges,omitzero"`
	Fields      []fieldJSON    `json:"fields,omitempty"`
}

var unitNames = map[time.Duration]string{time.Second: "s", time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}

func fieldsJSON(fields []vector.Field) []fieldJSON {
	all := make([]fieldJSON, len(fields))
	for i, f := range fields {
		t := f.Type
		all[i] = fieldJSON{
			Name: f.Name, Type: t.Kind.String(), Nullable: f.Nullable, ID: only(f.HasID, f.ID),
			Precision: t.Precision, Scale: only(t.Kind == vector.KindDecimal, t.Scale), Size: t.Size,
			Unit: unitNames[t.Unit], UTC: only(t.Kind == vector.KindTime || t.Kind == vector.KindTimestamp, t.UTC),
			Zone: t.Zone, HasNanos: t.HasNanos, Categorical: t.Categorical, Ordered: t.Ordered, Content: t.Content, CRS: t.CRS, Edges: t.Edges,
			Fields: fieldsJSON(t.Fields),
		}
	}
	return all
}

// only returns nil for a value that does not apply.
func only[T any](applies bool, value T) *T {
	if !applies {
		return nil
	}
	return &value
}

type footerJSON struct {
	Path       string         `json:"path"`
	Rows       int64          `json:"rows"`
	Size       int64          `json:"size"`
	FooterSize int64          `json:"footer_size"`
	Version    int            `json:"version"`
	CreatedBy  string         `json:"created_by"`
	KeyValues  []keyValueJSON `json:"key_values"`
	Columns    []share        `json:"columns"`
	RowGroups  []rowGroupJSON `json:"row_groups"`

	Encryption *encryptionJSON `json:"encryption,omitzero"`
}

type encryptionJSON struct {
	Algorithm       string `json:"algorithm"`
	Key             string `json:"key_metadata"`
	AADPrefix       string `json:"aad_prefix,omitzero"`
	FooterEncrypted bool   `json:"footer_encrypted"`
	FooterAuthentic bool   `json:"footer_authentic"`
}

type keyValueJSON struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type rowGroupJSON struct {
	FirstRow int64       `json:"first_row"`
	Rows     int64       `json:"rows"`
	Columns  []chunkJSON `json:"columns"`
}

type chunkJSON struct {
	Path             []string        `json:"path"`
	Type             string          `json:"type"`
	PhysicalType     string          `json:"physical_type"`
	Codec            string          `json:"codec"`
	Encodings        []string        `json:"encodings"`
	Offset           int64           `json:"offset"`
	CompressedSize   int64           `json:"compressed_size"`
	UncompressedSize int64           `json:"uncompressed_size"`
	Values           int64           `json:"values"`
	Nulls            *int64          `json:"nulls"`
	Min              json.RawMessage `json:"min"`
	Max              json.RawMessage `json:"max"`
	PageIndex        bool            `json:"page_index"`
	BloomFilter      bool            `json:"bloom_filter"`
	Key              *string         `json:"key_metadata,omitzero"`
	Locked           bool            `json:"locked,omitzero"`

	BoundingBox   map[string][2]json.RawMessage `json:"bounding_box,omitempty"`
	GeometryTypes []int32                       `json:"geometry_types,omitempty"`
}

func newFooterJSON(path string, f *reader.File) (footer footerJSON, err error) {
	meta := f.Metadata()
	footer = footerJSON{
		Path: path, Rows: f.NumRows(), Size: meta.Size, FooterSize: meta.FooterSize, Version: meta.Version, CreatedBy: meta.CreatedBy,
		KeyValues: make([]keyValueJSON, len(meta.KeyValues)), RowGroups: make([]rowGroupJSON, f.NumRowGroups()),
	}
	if e := meta.Encryption; e != nil {
		footer.Encryption = &encryptionJSON{e.Algorithm, crypt.MetadataText(e.KeyMetadata), crypt.MetadataText(e.AADPrefix), e.FooterEncrypted, e.FooterAuthentic}
	}
	for i, pair := range meta.KeyValues {
		footer.KeyValues[i] = keyValueJSON(pair)
	}
	footer.Columns, err = eachRowGroup(f, func(i int, group reader.RowGroup) {
		footer.RowGroups[i] = rowGroupJSON{group.FirstRow, group.NumRows, make([]chunkJSON, len(group.Columns))}
		for j := range group.Columns {
			footer.RowGroups[i].Columns[j] = newChunkJSON(&group.Columns[j])
		}
	})
	return footer, err
}

func newChunkJSON(c *reader.ColumnChunk) chunkJSON {
	bound := func(value any) json.RawMessage {
		if value == nil {
			return nil
		}
		return json.RawMessage(render.Scalar(c.Type, value))
	}
	stats := c.Statistics
	return chunkJSON{
		Path: c.Path, Type: c.Type.String(), PhysicalType: c.PhysicalType, Codec: c.Codec, Encodings: append([]string{}, c.Encodings...),
		Offset: c.Offset, CompressedSize: c.CompressedSize, UncompressedSize: c.UncompressedSize,
		Values: c.NumValues, Nulls: only(stats.NullCount >= 0, stats.NullCount), Min: bound(stats.Min), Max: bound(stats.Max),
		PageIndex: c.HasPageIndex, BloomFilter: c.HasBloomFilter, Key: only(c.Encrypted, crypt.MetadataText(c.KeyMetadata)), Locked: c.Locked,
		BoundingBox: boxJSON(stats.BoundingBox), GeometryTypes: stats.GeometryTypes,
	}
}

func boxJSON(box reader.BoundingBox) map[string][2]json.RawMessage {
	axes := map[string][2]json.RawMessage{}
	for axis, bounds := range boundedAxes(box) {
		axes[axis] = [2]json.RawMessage{jsonform.AppendFloat(nil, bounds.Min, 64), jsonform.AppendFloat(nil, bounds.Max, 64)}
	}
	return axes
}

func boundedAxes(box reader.BoundingBox) iter.Seq2[string, *reader.Bounds] {
	return func(yield func(string, *reader.Bounds) bool) {
		for i, bounds := range []*reader.Bounds{box.X, box.Y, box.Z, box.M} {
			if bounds != nil && !yield("xyzm"[i:i+1], bounds) {
				return
			}
		}
	}
}
