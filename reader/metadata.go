package reader

import (
	"math"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// Metadata is the file-level information in a footer.
type Metadata struct {
	Size, FooterSize int64 // in bytes
	Version          int
	CreatedBy        string
	KeyValues        []KeyValue  // in the order of the file
	Encryption       *Encryption // nil unless the file is encrypted
}

// A KeyValue is an entry of the custom metadata that a writer adds.
type KeyValue struct {
	Key, Value string
}

// A RowGroup describes some consecutive rows, which are stored a column at a time.
type RowGroup struct {
	FirstRow, NumRows int64
	Columns           []ColumnChunk // one for each leaf of the schema
}

// A ColumnChunk describes the values of one leaf in one row group.
type ColumnChunk struct {
	// Path holds the stored names down to the leaf, such as tags, list, element.
	Path []string
	Type vector.Type

	// These have the names that the Parquet specification gives them.
	PhysicalType, Codec string
	Encodings           []string

	// NumValues counts nulls and empty lists too.
	NumValues int64

	// The chunk's place in the file and its sizes, in bytes.
	Offset, CompressedSize, UncompressedSize int64

	HasBloomFilter, HasPageIndex bool
	Statistics                   Statistics

	// An Encrypted chunk is Locked if the key with this KeyMetadata is not available. It then has no
	// statistics and, under an encrypted footer, only its path and types.
	Encrypted, Locked bool
	KeyMetadata       []byte
}

// Statistics describe a column chunk as its writer stated them. They are not checked.
type Statistics struct {
	// Min and Max bound the values other than NaN, in the form of
	// [vector.Vector.Value]. They need not be values themselves, and are nil if unknown.
	Min, Max any
	// NullCount is -1 if unknown.
	NullCount int64

	// These are for a geometry or geography.
	BoundingBox BoundingBox
	// GeometryTypes holds the ISO WKB codes of the shapes, such as 1 for a point. It is empty if unknown.
	GeometryTypes []int32
}

// A BoundingBox holds the bounds of shapes on each axis, or nil where they are unknown.
// The Min of X is above its Max for a box that crosses the antimeridian.
type BoundingBox struct {
	X, Y, Z, M *Bounds
}

// Bounds are the least and the greatest coordinate on an axis.
type Bounds struct {
	Min, Max float64
}

func boundsOf(stored [2]float64) *Bounds {
	if math.IsNaN(stored[0]) || math.IsNaN(stored[1]) {
		return nil
	}
	return &Bounds{stored[0], stored[1]}
}

// Metadata returns a copy of what the footer says of the whole file.
func (f *File) Metadata() Metadata {
	m := Metadata{
		Size:       f.size,
		FooterSize: f.size - fetch.TailSize - f.dataEnd,
		Version:    int(f.footer.Version),
		CreatedBy:  f.footer.CreatedBy,
		Encryption: f.describeEncryption(),
	}
	for _, entry := range f.footer.KeyValues {
		m.KeyValues = append(m.KeyValues, KeyValue(entry))
	}
	return m
}

// RowGroup decodes the metadata of row group i. It reads nothing from the source,
// but asks for the keys of all encrypted columns.
func (f *File) RowGroup(i int) (RowGroup, error) {
	if err := f.checkRowGroup(i); err != nil {
		return RowGroup{}, f.errorIn(err)
	}
	stored := &f.footer.RowGroups[i]
	group := RowGroup{FirstRow: f.firstRows[i], NumRows: stored.NumRows}
	group.Columns = make([]ColumnChunk, min(stored.NumChunks(), len(f.schema.Leaves)))
	for j := range group.Columns {
		var err error
		if group.Columns[j], err = f.describeAnyChunk(i, j); err != nil {
			return RowGroup{}, f.errorInChunk(i, j, err)
		}
	}
	return group, nil
}

func (f *File) describeChunk(leaf *schema.Node, chunk *format.Chunk) ColumnChunk {
	described := ColumnChunk{
		Path:             f.schema.LeafPath(leaf.Column),
		Type:             leaf.Field.Type,
		PhysicalType:     leaf.Element.Type.String(),
		Codec:            chunk.Codec.String(),
		NumValues:        chunk.NumValues,
		Offset:           chunkStart(chunk),
		CompressedSize:   chunk.CompressedSize,
		UncompressedSize: chunk.UncompressedSize,
		HasBloomFilter:   chunk.BloomFilter.Offset > 0,
		HasPageIndex:     chunk.OffsetIndex.Offset > 0,
		Statistics:       Statistics{NullCount: chunk.Statistics.NullCount},
	}
	for encoding := range chunk.Encodings.All() {
		described.Encodings = append(described.Encodings, encoding.String())
	}
	if least, most := chunk.Statistics.Min, chunk.Statistics.Max; least != nil && most != nil {
		low, high := colread.DecodeBounds(leaf, [][]byte{least}, [][]byte{most})
		data := &column.Batch{Rows: 1, Columns: []*column.Data{low, high}}
		bounds := batchdata.View(&vector.Schema{Fields: []vector.Field{*leaf.Field, *leaf.Field}}, data)
		described.Statistics.Min, described.Statistics.Max = bounds.Column(0).Value(0), bounds.Column(1).Value(0)
	}
	if chunk.Geo != nil {
		geo, s := format.ParseGeoStatistics(chunk.Geo), &described.Statistics
		s.BoundingBox = BoundingBox{boundsOf(geo.Bounds[0]), boundsOf(geo.Bounds[1]), boundsOf(geo.Bounds[2]), boundsOf(geo.Bounds[3])}
		s.GeometryTypes = geo.Types
	}
	return described
}
