package scanexec_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// addSinkBatch writes a file of a sink's log, which says that the sink is at root, and a data file for each id.
func addSinkBatch(files fstest.MapFS, name, root string, values ...int64) {
	text := "v1"
	for _, id := range values {
		path, file := fmt.Sprintf("k=a %d%%25/part-%d", id%2, id), parquet(idSchema, ids(id)...)
		files["t/"+path] = file
		text += fmt.Sprintf("\n"+`{"path":"%s/%s","size":%d,"isDir":false,"modificationTime":1,"action":"add"}`,
			root, (&url.URL{Path: path}).EscapedPath(), len(file.Data))
	}
	files["t/_spark_metadata/"+name] = &fstest.MapFile{Data: []byte(text)}
}

// compactedSink has the ids 3 to 6. Its compaction has dropped 1, and 7 was never committed.
func compactedSink(root string) fstest.MapFS {
	files := fstest.MapFS{}
	addSinkBatch(files, "0", root, 1)
	addSinkBatch(files, "4.compact", root, 1, 3)
	addSinkBatch(files, "9.compact", root, 3, 4)
	addSinkBatch(files, "10", root, 5)
	addSinkBatch(files, "11", root)
	addSinkBatch(files, "12", root, 6)
	addSinkBatch(files, ".13.uuid.tmp", root, 7)
	return files
}

func sinkRows(values ...int64) (rows [][]any) {
	for _, id := range values {
		rows = append(rows, []any{id, fmt.Sprintf("a %d%%", id%2)})
	}
	return rows
}

func TestASinkGivesItsCommittedFiles(t *testing.T) {
	for _, root := range []string{"fs:/t", "file:///moved/from", "s3a://bucket/x=1/t", "file:/t/../other"} {
		files := compactedSink(root)
		frame := load(t, newSession(t), files, scanexec.LoadOptions{})
		wantRows(t, frame, sinkRows(3, 4, 5, 6))
		delete(files, "t/k=a 0%25/part-4")
		wantRows(t, where(frame, "k = 'a 1%'"), sinkRows(3, 5))
		wantTableError(t, files, nil, fs.ErrNotExist, "part-4")
	}
	wantRows(t, where(load(t, newSession(t), compactedSink("fs:/t"), scanexec.LoadOptions{Options: options{"ignoreTableLog": "true"}}), "id = 7"), sinkRows(7))
}

func TestACatalogTableFollowsASink(t *testing.T) {
	files, s := compactedSink("fs:/t"), scanexec.NewSession()
	must(s.CreateTable(t.Context(), "sink", scanexec.LoadOptions{FS: storage.FromFS(files)}, "t"))
	addSinkBatch(files, "13", "fs:/t", 8)
	wantRows(t, must(s.Table("sink")), sinkRows(3, 4, 5, 6, 8))
}

func TestSinkRefusals(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kind       error
		says       string
	}{
		{"14", "v1", reader.ErrCorrupt, "lacks batch 13"},
		{"4000000000000000000", "v1", reader.ErrCorrupt, "lacks batch 13"},
		{"13", "v2", reader.ErrUnsupported, `"v2"`},
		{"13", "", reader.ErrCorrupt, "is empty"},
		{"13", "v1\n" + `{"path":"fs:/t/a","si`, reader.ErrCorrupt, "_spark_metadata/13"},
		{"13", "v1\n" + `{"path":"fs:/t/a","size":1,"action":"move"}`, reader.ErrUnsupported, `"move"`},
		{"13", "v1\n" + `{"path":"fs:/t/../a","size":1,"action":"add"}`, nil, "outside the table's folder"},
		{"13", "v1\n" + `{"path":"%2e%2e/a","size":1,"action":"add"}`, nil, "outside the table's folder"},
		{"13", "v1\n" + `{"path":"file:/moved/..%5Ca","size":1,"action":"add"}`, nil, "outside the table's folder"},
	} {
		files := compactedSink("fs:/t")
		files["t/_spark_metadata/"+c.name] = &fstest.MapFile{Data: []byte(c.text)}
		wantTableError(t, files, nil, c.kind, c.says)
	}
	files := compactedSink("fs:/t")
	wantTableError(t, files, options{"maxLogBytes": "300"}, reader.ErrLimit, "LogBytes")
	wantTableError(t, files, options{"versionAsOf": "0"}, nil, "no history")
	wantError(t, failure(readTable(t, storage.FromFS(files), "t/k=*", nil)), "streaming sink")
}
