package scanexec_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// pyicebergTable returns a table of testdata as t, and its history as its only metadata file has it.
func pyicebergTable(name string) (files fstest.MapFS, history []scanexec.TableVersion) {
	files, folder := fstest.MapFS{}, os.DirFS("../testdata/iceberg/"+name)
	must(0, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["t/"+path] = &fstest.MapFile{Data: must(fs.ReadFile(folder, path))}
		}
		return err
	}))
	var metadata struct {
		Current   int64 `json:"current-snapshot-id"`
		Snapshots []struct {
			ID      int64 `json:"snapshot-id"`
			Time    int64 `json:"timestamp-ms"`
			Summary struct{ Operation string }
		}
	}
	must(0, json.Unmarshal(files[must(fs.Glob(files, "t/metadata/*.json"))[0]].Data, &metadata))
	for _, s := range metadata.Snapshots {
		history = append(history, scanexec.TableVersion{ID: s.ID, Time: time.UnixMilli(s.Time), Operation: s.Summary.Operation, IsCurrent: s.ID == metadata.Current})
	}
	return files, history
}

func wantPyicebergRows(t *testing.T, name string, opts options, snapshot int) {
	t.Helper()
	files, _ := pyicebergTable(name)
	table := load(t, newSession(t), files, scanexec.LoadOptions{Options: opts})
	var text bytes.Buffer
	must(0, export.WriteJSON(&text, table.Schema(), table.Batches(t.Context()), export.JSONOptions{}))
	want := jsonRowsByID(must(os.ReadFile(fmt.Sprintf("../testdata/iceberg/%s.s%d.jsonl", name, snapshot))))
	byValue := cmp.Comparer(func(a, b json.Number) bool { return exactNumber(a).Cmp(exactNumber(b)) == 0 })
	if diff := cmp.Diff(want, jsonRowsByID(text.Bytes()), byValue); diff != "" {
		t.Errorf("%s with %v: %s", name, opts, diff)
	}
	rows := must(collect(table.Batches(t.Context())))
	if diff := testfile.Diff(rows, rowsOfSplits(t, table, files)); diff != "" {
		t.Errorf("%s with %v, in splits: %s", name, opts, diff)
	}
	for i, f := range table.Schema().Fields {
		if len(f.Type.Fields) > 0 {
			continue
		}
		for _, row := range rows[:3] {
			var equal [][]any
			for _, other := range rows {
				if fmt.Sprint(other[i]) == fmt.Sprint(row[i]) {
					equal = append(equal, other)
				}
			}
			wantRows(t, must(table.Where(filter.EqNullSafe(f.Name, row[i]))), equal)
		}
	}
}

func TestTypesOfPyiceberg(t *testing.T) {
	wantPyicebergRows(t, "types", nil, 0)
	wantPyicebergRows(t, "identities", nil, 0)
}

func TestSnapshotsOfPyiceberg(t *testing.T) {
	files, history := pyicebergTable("events")
	opts := scanexec.LoadOptions{FS: storage.FromFS(files)}
	if diff := cmp.Diff(history, must(scanexec.NewSession().History(t.Context(), opts, "t"))); diff != "" {
		t.Error(diff)
	}
	const present, branch = 3, 4
	for i, s := range history {
		wantPyicebergRows(t, "events", options{"snapshotId": fmt.Sprint(s.ID)}, i)
		wantPyicebergRows(t, "events", asOfTime(s.Time), min(i, present)) // the branch's snapshot was never current
	}
	wantPyicebergRows(t, "events", nil, present)
	for ref, i := range map[string]int{"main": present, "first": 0, "audit": branch} {
		wantPyicebergRows(t, "events", options{"ref": ref}, i)
	}
	wantTableError(t, files, options{"ref": "other"}, nil, `no branch or tag "other"`)
	wantTableError(t, files, options{"snapshotId": "7"}, nil, "no snapshot 7")
	wantTableError(t, files, asOfTime(history[0].Time.Add(-time.Millisecond)), nil, "no snapshot as old as")
}
