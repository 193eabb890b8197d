package testtable

import (
	"fmt"
	"maps"
	"slices"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// A CheckpointKind is a layout of a checkpoint.
type CheckpointKind int

// MultiPart has three parts, and the kinds with sidecars have two of them.
const (
	Classic CheckpointKind = iota
	MultiPart
	V2JSON
	V2Parquet
	V2JSONWithSidecars
	V2ParquetWithSidecars
	V2WithClassicName // and sidecars
	NumCheckpointKinds
)

// Checkpoint writes a checkpoint of the latest version. Nothing may be staged.
func (t *Table) Checkpoint(kind CheckpointKind) {
	isJSON := kind == V2JSON || kind == V2JSONWithSidecars
	actions := []Object{{"remove": Object{"path": "vacuumed.parquet"}}}
	for _, f := range t.Live {
		add := maps.Clone(f.Add)
		if t.ParsedStats && kind != V2JSON && f.stats != nil {
			add["stats"], add["stats_parsed"] = nil, f.stats
		}
		actions = append(actions, Object{"add": add})
	}
	if kind >= V2JSONWithSidecars {
		actions = []Object{t.writeSidecar(share(actions, 0, 2)), t.writeSidecar(share(actions, 1, 2))}
	}
	if kind >= V2JSON {
		actions = append(actions, Object{"checkpointMetadata": Object{"version": int64(t.Version)}})
	}
	actions = slices.Concat([]Object{{"protocol": protocol}}, actions, []Object{{"metaData": t.metadata}})
	_, id := t.newUUID()
	store := func(suffix string, data []byte) {
		t.Files[logPath(t.Version, "checkpoint."+suffix)] = &fstest.MapFile{Data: data}
	}
	switch {
	case kind == Classic || kind == V2WithClassicName:
		store("parquet", t.inParquet(actions))
	case kind == MultiPart:
		for i := range 3 {
			store(fmt.Sprintf("%010d.%010d.parquet", i+1, 3), t.inParquet(share(actions, i, 3)))
		}
	case isJSON:
		store(id+".json", jsonLines(actions))
	default:
		store(id+".parquet", t.inParquet(actions))
	}
	t.Files[logFolder+"_last_checkpoint"] = &fstest.MapFile{Data: marshal(Object{"version": t.Version, "size": len(actions)})}
}

// share returns part i of n.
func share[T any](all []T, i, n int) []T { return all[len(all)*i/n : len(all)*(i+1)/n] }

func (t *Table) writeSidecar(actions []Object) Object {
	_, id := t.newUUID()
	data := t.inParquet(actions)
	t.Files[logFolder+"_sidecars/"+id+".parquet"] = &fstest.MapFile{Data: data}
	return Object{"sidecar": Object{"path": id + ".parquet", "sizeInBytes": int64(len(data))}}
}

func leaf(name string, kind vector.Kind) vector.Field { return group(name, kind) }

func group(name string, kind vector.Kind, fields ...vector.Field) vector.Field {
	return vector.Field{Name: name, Type: vector.Type{Kind: kind, Fields: fields}, Nullable: true}
}

func (t *Table) checkpointSchema() *vector.Schema {
	const text, long, integer, record = vector.KindString, vector.KindInt64, vector.KindInt32, vector.KindStruct
	texts := func(name string) vector.Field { return group(name, vector.KindList, leaf("element", text)) }
	textMap := func(name string) vector.Field {
		return group(name, vector.KindMap, vector.Field{Name: "key", Type: vector.Type{Kind: text}}, leaf("value", text))
	}
	stats := leaf("stats", text)
	if t.ParsedStats {
		stored := slices.DeleteFunc(slices.Clone(t.Schema.Fields), func(f vector.Field) bool { return slices.Contains(t.PartitionColumns, f.Name) })
		bounds, counts := t.statsFields(stored, false), t.statsFields(stored, true)
		stats = group("stats_parsed", record, leaf("numRecords", long),
			group("minValues", record, bounds...), group("maxValues", record, bounds...), group("nullCount", record, counts...))
	}
	return &vector.Schema{Fields: []vector.Field{
		group("add", record, leaf("path", text), textMap("partitionValues"), leaf("size", long), leaf("modificationTime", long),
			leaf("dataChange", vector.KindBool), stats, group("deletionVector", record, leaf("storageType", text),
				leaf("pathOrInlineDv", text), leaf("offset", integer), leaf("sizeInBytes", integer), leaf("cardinality", long))),
		group("remove", record, leaf("path", text)),
		group("metaData", record, leaf("id", text), group("format", record, leaf("provider", text)), leaf("schemaString", text),
			texts("partitionColumns"), textMap("configuration")),
		group("protocol", record, leaf("minReaderVersion", integer), leaf("minWriterVersion", integer), texts("readerFeatures"), texts("writerFeatures")),
		group("sidecar", record, leaf("path", text), leaf("sizeInBytes", long)),
		group("checkpointMetadata", record, leaf("version", long)),
	}}
}

// statsFields returns the columns for the bounds of some fields, or for their counts of nulls.
func (t *Table) statsFields(fields []vector.Field, isCount bool) (found []vector.Field) {
	for _, f := range fields {
		name := t.physicalName(f)
		switch {
		case f.Type.Kind == vector.KindStruct:
			if parts := t.statsFields(f.Type.Fields, isCount); len(parts) > 0 {
				found = append(found, group(name, vector.KindStruct, parts...))
			}
		case isCount:
			found = append(found, leaf(name, vector.KindInt64))
		case hasBounds(f.Type):
			found = append(found, vector.Field{Name: name, Type: f.Type, Nullable: true})
		}
	}
	return found
}

func (t *Table) inParquet(actions []Object) []byte {
	schema := t.checkpointSchema()
	rows := mapped(actions, func(action Object) []any {
		return mapped(schema.Fields, func(f vector.Field) any { return As(action[f.Name], f.Type) })
	})
	return testfile.Write(schema, rows, testfile.Options{Default: testfile.ColumnOptions{Codec: testfile.Snappy}, RowGroupRows: max(4, len(rows)/2)})
}
