// Package testtable writes Delta and [Iceberg] tables in memory, for tests and benchmarks. It shares no code with their readers.
//
// Changes are staged, and Commit makes them a version:
//
//	t := testtable.New(schema, "day")
//	f := t.Append(rows)
//	t.Commit()
//	t.Delete(f, testtable.ByUUID, 0, 7)
//	t.Commit()
//	t.Checkpoint(testtable.Classic)
//
// The table is then the folder "t" of t.Files, which storage.FromFS opens and os.CopyFS writes to a disk.
// [WithDeletes] and [ManyFiles] make whole tables. Input that does not fit is a bug in the calling test, and panics.
package testtable

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// Root is the table's folder within [Table.Files].
const Root = "t"

// An Object is an action or a part of one, as JSON has it.
type Object = map[string]any

// A Table is a Delta table that is being written. Its fields may change between calls.
type Table struct {
	Files fstest.MapFS

	// Schema, PartitionColumns and Mapping enter the log with the first commit, and with StageMetadata.
	Schema           *vector.Schema
	PartitionColumns []string
	// Mapping is the mode of column mapping: "", "name" or "id". With one, each field of a struct needs an ID.
	Mapping string
	// Options are those of the data files.
	Options testfile.Options
	// ParsedStats gives checkpoints in Parquet stats_parsed in place of stats.
	ParsedStats bool

	// Version is the latest, or -1. Live has the files in the order in which they were last added.
	Version int
	Live    []*File

	staged   []Object
	metadata Object
	numNames int
}

// A File is a data file. Its fields may change until it is committed.
type File struct {
	// Path is relative to the root, and not escaped.
	Path    string
	Deleted []uint64
	// Add is the body of its add action.
	Add Object

	stats Object // with typed values
}

// New returns a table with no commit.
func New(schema *vector.Schema, partitionColumns ...string) *Table {
	return &Table{Files: fstest.MapFS{}, Schema: schema, PartitionColumns: partitionColumns, Version: -1}
}

// Append writes a data file, and stages its addition. The rows have the columns of Schema, and are of one partition.
func (t *Table) Append(rows [][]any) *File {
	stored, values, folder := new(vector.Schema), Object{}, ""
	storedRows := make([][]any, len(rows))
	for i, field := range t.Schema.Fields {
		if slices.Contains(t.PartitionColumns, field.Name) {
			values[t.physicalName(field)] = partitionText(rows[0][i], field.Type)
			folder += fmt.Sprintf("%s=%s/", t.physicalName(field), url.PathEscape(fmt.Sprint(values[t.physicalName(field)])))
			continue
		}
		stored.Fields = append(stored.Fields, t.storedField(field))
		for r, row := range rows {
			storedRows[r] = append(storedRows[r], t.storedValue(row[i], field.Type))
		}
	}
	t.numNames++
	f := t.AppendBytes(fmt.Sprintf("%spart-%05d.parquet", folder, t.numNames), testfile.Write(stored, storedRows, t.Options))
	f.stats = t.statsOf(rows)
	f.Add["partitionValues"], f.Add["stats"] = values, string(marshal(f.stats))
	return f
}

// AppendBytes stores a data file as it is, and stages its addition, with no statistics and no partition values.
func (t *Table) AppendBytes(path string, data []byte) *File {
	t.Files[Root+"/"+path] = &fstest.MapFile{Data: data}
	f := &File{Path: path, Add: Object{
		"path": (&url.URL{Path: path}).EscapedPath(), "partitionValues": Object{},
		"size": int64(len(data)), "modificationTime": TimeOf(t.Version + 1).UnixMilli(), "dataChange": true,
	}}
	t.Restore(f)
	return f
}

// Remove stages the removal of a file, which stays in Files.
func (t *Table) Remove(f *File) {
	t.Live = slices.DeleteFunc(t.Live, func(other *File) bool { return other == f })
	t.Stage("remove", Object{"path": f.Add["path"], "deletionVector": f.Add["deletionVector"], "dataChange": true})
}

// Restore stages the addition of a file that was removed.
func (t *Table) Restore(f *File) {
	t.Live = append(t.Live, f)
	t.Stage("add", f.Add)
}

// Delete stages the deletion of more rows of a file that is committed, by a new deletion vector.
func (t *Table) Delete(f *File, storage VectorStorage, positions ...uint64) {
	t.Remove(f)
	f.Deleted, f.Add = slices.Concat(f.Deleted, positions), maps.Clone(f.Add)
	f.Add["deletionVector"] = t.storeVector(storage, f.Deleted)
	t.Restore(f)
	if n := len(t.staged); t.numNames%2 == 0 { // the order within a commit means nothing
		slices.Reverse(t.staged[n-2:])
	}
}

// Stage adds any action to the next commit. Checkpoints know nothing of it.
func (t *Table) Stage(kind string, body Object) { t.staged = append(t.staged, Object{kind: body}) }

// StageMetadata stages the table's Schema, PartitionColumns and Mapping.
func (t *Table) StageMetadata() {
	configuration := Object{}
	if t.Mapping != "" {
		configuration["delta.columnMapping.mode"] = t.Mapping
	}
	t.metadata = Object{
		"id": "test", "format": Object{"provider": "parquet"}, "schemaString": string(marshal(t.structJSON(t.Schema.Fields))),
		"partitionColumns": append([]string{}, t.PartitionColumns...), "configuration": configuration,
	}
	t.Stage("metaData", t.metadata)
}

var features = []string{"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "v2Checkpoint", "variantType", "variantShredding"}

var protocol = Object{"minReaderVersion": int32(3), "minWriterVersion": int32(7), "readerFeatures": features, "writerFeatures": features}

// Commit writes the staged actions as the next version. The first also has the protocol and the metadata.
func (t *Table) Commit() {
	if t.Version++; t.Version == 0 {
		t.Stage("protocol", protocol)
		t.StageMetadata()
	}
	t.Files[CommitPath(t.Version)] = &fstest.MapFile{Data: jsonLines(t.staged), ModTime: TimeOf(t.Version)}
	t.staged = nil
}

// TimeOf returns the time of a commit's file: so many hours into the year 2024.
func TimeOf(version int) time.Time { return time.Date(2024, 1, 1, version, 0, 0, 0, time.UTC) }

// CommitPath returns the path of a commit within [Table.Files].
func CommitPath(version int) string { return logPath(version, "json") }

const logFolder = Root + "/_delta_log/"

func logPath(version int, suffix string) string {
	return fmt.Sprintf("%s%020d.%s", logFolder, version, suffix)
}

// CleanUp deletes the commits and checkpoints before a version.
func (t *Table) CleanUp(version int) {
	maps.DeleteFunc(t.Files, func(path string, _ *fstest.MapFile) bool {
		return path >= logPath(0, "") && path < logPath(version, "")
	})
}

func jsonLines(actions []Object) []byte {
	var text bytes.Buffer
	for _, action := range actions {
		text.Write(marshal(action))
		text.WriteByte('\n')
	}
	return text.Bytes()
}

func marshal(value any) []byte { return must(json.Marshal(value)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
