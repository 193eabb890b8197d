package testtable

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// IcebergLocation is where an [Iceberg] table says that it is by default, so it reads as one that was moved.
const IcebergLocation = "s3://bucket/warehouse/table"

// An Iceberg is a table that is being written, with the parts of the format that a reader needs. Its fields may change between calls.
type Iceberg struct {
	Files    fstest.MapFS
	Location string
	// Schema needs an ID for each field. Defaults has their initial defaults, as JSON does.
	Schema   *vector.Schema
	Defaults map[int32]any
	Spec     []PartitionField
	Options  testfile.Options
	// NoBounds leaves the statistics out of files' entries, and NoSummaries out of the manifest list.
	NoBounds, NoSummaries bool
	// Merge puts the entries of several commits in one manifest.
	Merge bool
	// Metadata replaces keys of the metadata file.
	Metadata Object

	// Sequence is the number of commits, and the id of the last snapshot.
	Sequence int64
	Entries  []*Entry

	specs              [][]PartitionField
	schemas, snapshots []Object
	numNames           int
}

// A PartitionField is a transform, such as "bucket[4]", of a top-level column.
type PartitionField struct {
	SourceID  int32  `json:"source-id"`
	Transform string `json:"transform"`
}

// A Partition is a spec and its values. The zero value is that of the spec without fields.
type Partition struct {
	SpecID int
	Values []any
	types  []vector.Type
}

// An Entry is a data file or a delete file. Its fields may change before any commit.
type Entry struct {
	// Path is relative to the root.
	Path string
	Partition
	Sequence  int64
	IsRemoved bool
	// Record is the entry's data_file.
	Record Object

	commit int64
}

// NewIceberg returns a table with no commit.
func NewIceberg(schema *vector.Schema, spec ...PartitionField) *Iceberg {
	return &Iceberg{Files: fstest.MapFS{}, Location: IcebergLocation, Schema: schema, Spec: spec, specs: [][]PartitionField{{}}}
}

// PartitionOf returns the partition of a row under Spec.
func (t *Iceberg) PartitionOf(row []any) (p Partition) {
	if p.SpecID = slices.IndexFunc(t.specs, func(s []PartitionField) bool { return slices.Equal(s, t.Spec) }); p.SpecID < 0 {
		p.SpecID, t.specs = len(t.specs), append(t.specs, t.Spec)
	}
	for _, f := range t.Spec {
		at := slices.IndexFunc(t.Schema.Fields, func(column vector.Field) bool { return column.ID == f.SourceID })
		typ := t.Schema.Fields[at].Type
		p.Values = append(p.Values, Transform(f.Transform, row[at], typ))
		if f.Transform != "identity" && f.Transform[0] != 't' {
			typ = vector.Type{Kind: vector.KindInt32}
		}
		p.types = append(p.types, typ)
	}
	return p
}

// Append adds a data file. The rows have the columns of Schema, and are of one partition.
func (t *Iceberg) Append(rows [][]any) *Entry {
	return t.addParquet("part", 0, t.PartitionOf(rows[0]), t.Schema.Fields, rows)
}

// DeletePositions adds a file of position deletes for data files of one partition.
func (t *Iceberg) DeletePositions(positions map[*Entry][]uint64) *Entry {
	var rows [][]any
	files := slices.SortedFunc(maps.Keys(positions), func(a, b *Entry) int { return cmp.Compare(a.Path, b.Path) })
	for _, f := range files {
		for _, position := range slices.Sorted(slices.Values(positions[f])) {
			rows = append(rows, []any{f.Record["file_path"], int64(position)})
		}
	}
	return t.addParquet("positions", 1, files[0].Partition, []vector.Field{
		{Name: "file_path", ID: 2147483546, Type: vector.Type{Kind: vector.KindString}}, {Name: "pos", ID: 2147483545, Type: vector.Type{Kind: vector.KindInt64}},
	}, rows)
}

// DeleteEqual adds a file of equality deletes. Its rows have the columns of Schema, of which only the ids count.
func (t *Iceberg) DeleteEqual(p Partition, ids []int32, rows [][]any) *Entry {
	e := t.addParquet("equalities", 2, p, t.Schema.Fields, rows)
	e.Record["equality_ids"] = ids
	return e
}

// DeleteByVector adds a deletion vector, which replaces the file's earlier one. The vectors of a commit share a file.
func (t *Iceberg) DeleteByVector(f *Entry, positions ...uint64) *Entry {
	for _, e := range t.Entries {
		e.IsRemoved = e.IsRemoved || e.Record["file_format"] == "PUFFIN" && e.Record["referenced_data_file"] == f.Record["file_path"]
	}
	bitmap, count := Bitmap(positions)
	path, before := fmt.Sprintf("data/vectors-%d.puffin", t.Sequence+1), []byte("PFA1")
	if file := t.Files[Root+"/"+path]; file != nil {
		before = file.Data
	}
	e := t.add(path, append(before, Framed(bitmap)...), 1, f.Partition, count)
	maps.Copy(e.Record, Object{
		"file_format": "PUFFIN", "referenced_data_file": f.Record["file_path"], "content_offset": len(before), "content_size_in_bytes": len(Framed(bitmap)),
	})
	return e
}

func withIDs(fields []vector.Field) []vector.Field {
	return mapped(fields, func(f vector.Field) vector.Field {
		f.HasID, f.Type.Fields = f.ID != 0, withIDs(f.Type.Fields)
		return f
	})
}

func (t *Iceberg) addParquet(kind string, content int, p Partition, fields []vector.Field, rows [][]any) *Entry {
	t.numNames++
	data := testfile.Write(&vector.Schema{Fields: withIDs(fields)}, rows, t.Options)
	e := t.add(fmt.Sprintf("data/a%%20b/%s-%05d.parquet", kind, t.numNames), data, content, p, int64(len(rows)))
	for i := 0; i < len(fields) && !t.NoBounds; i++ {
		e.addMetrics(fields[i], mapped(rows, func(row []any) any { return row[i] }))
	}
	return e
}

func (e *Entry) addMetrics(f vector.Field, values []any) {
	if f.Type.Kind == vector.KindStruct {
		for _, part := range f.Type.Fields {
			e.addMetrics(part, mapped(values, func(v any) any { fields, _ := v.(Object); return fields[part.Name] }))
		}
	}
	if len(f.Type.Fields) > 0 {
		return
	}
	s := summarize(values, f.Type)
	for name, value := range (Object{
		"value_counts": len(values), "null_value_counts": s.nulls, "nan_value_counts": s.nans, "lower_bounds": s.lower, "upper_bounds": s.upper,
	}) {
		if pairs, _ := e.Record[name].([]Object); value != nil {
			e.Record[name] = append(pairs, Object{"key": f.ID, "value": value})
		}
	}
}

func (t *Iceberg) add(path string, data []byte, content int, p Partition, numRows int64) *Entry {
	e := &Entry{Path: path, Partition: p, Sequence: t.Sequence + 1, commit: t.Sequence + 1, Record: Object{
		"content": content, "file_path": t.store(path, data), "file_format": "PARQUET", "record_count": numRows, "file_size_in_bytes": len(data),
		"value_counts": nil, "null_value_counts": nil, "nan_value_counts": nil, "lower_bounds": nil, "upper_bounds": nil,
		"key_metadata": nil, "equality_ids": nil, "referenced_data_file": nil, "content_offset": nil, "content_size_in_bytes": nil,
	}}
	t.Entries = append(t.Entries, e)
	return e
}

// store returns the path that the metadata gives a file.
func (t *Iceberg) store(path string, data []byte) string {
	t.Files[Root+"/"+path] = &fstest.MapFile{Data: data}
	return t.Location + "/" + path
}

// Commit writes a snapshot of all entries, and the metadata file for it.
func (t *Iceberg) Commit() {
	t.Sequence++
	groups := map[string][]*Entry{}
	for _, e := range t.Entries {
		key := fmt.Sprint(e.SpecID, e.types, e.Record["content"] == 0)
		if !t.Merge {
			key += fmt.Sprint(e.commit)
		}
		groups[key] = append(groups[key], e)
	}
	manifests := mapped(slices.Sorted(maps.Keys(groups)), func(key string) Object { return t.writeManifest(groups[key]) })
	t.Entries = slices.DeleteFunc(t.Entries, func(e *Entry) bool { return e.IsRemoved })

	schema := icebergType(vector.Type{Kind: vector.KindStruct, Fields: t.Schema.Fields}, t.Defaults).(Object)
	schema["schema-id"], t.schemas = t.Sequence, append(t.schemas, schema)
	t.snapshots = append(t.snapshots, Object{
		"snapshot-id": t.Sequence, "schema-id": t.Sequence, "timestamp-ms": TimeOf(int(t.Sequence)).UnixMilli(),
		"manifest-list": t.store(fmt.Sprintf("metadata/snap-%d.avro", t.Sequence), avroFile(manifestListSchema, manifests)),
	})
	var specs []Object
	for id, fields := range t.specs {
		specs = append(specs, Object{"spec-id": id, "fields": fields})
	}
	metadata := Object{
		"format-version": 3, "location": t.Location, "schemas": t.schemas, "current-schema-id": t.Sequence, "partition-specs": specs,
		"snapshots": t.snapshots, "snapshot-log": t.snapshots, "current-snapshot-id": t.Sequence,
	}
	maps.Copy(metadata, t.Metadata)
	t.store(fmt.Sprintf("metadata/v%d.metadata.json", t.Sequence), marshal(metadata))
}

// writeManifest returns the manifest's item in the list.
func (t *Iceberg) writeManifest(entries []*Entry) Object {
	first, sequence := entries[0], entries[len(entries)-1].commit
	data := avroFile(manifestSchema(first.types), mapped(entries, func(e *Entry) Object {
		partition := Object{}
		for i, value := range e.Values {
			partition[fmt.Sprint("key", i)] = avroValue(value, e.types[i])
		}
		e.Record["partition"] = partition
		switch {
		case e.IsRemoved:
			return Object{"status": 2, "sequence_number": e.Sequence, "data_file": e.Record}
		case e.Sequence == sequence:
			return Object{"status": 1, "sequence_number": nil, "data_file": e.Record}
		default:
			return Object{"status": 0, "sequence_number": e.Sequence, "data_file": e.Record}
		}
	}))
	t.numNames++
	item := Object{
		"manifest_path": t.store(fmt.Sprintf("metadata/manifest-%d.avro", t.numNames), data), "manifest_length": len(data),
		"partition_spec_id": first.SpecID, "content": min(first.Record["content"].(int), 1), "sequence_number": sequence, "partitions": nil,
	}
	var summaries []Object
	for i := 0; i < len(first.types) && !t.NoSummaries; i++ {
		s := summarize(mapped(entries, func(e *Entry) any { return e.Values[i] }), first.types[i])
		summaries = append(summaries, Object{"contains_null": s.nulls > 0, "contains_nan": s.nans > 0, "lower_bound": s.lower, "upper_bound": s.upper})
		item["partitions"] = summaries
	}
	return item
}
