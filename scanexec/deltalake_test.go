package scanexec_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec"
)

// jsonRowsByID parses JSON lines, and keeps their numbers exact.
func jsonRowsByID(text []byte) (rows []object) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	for decoder.More() {
		var row object
		rows = append(rows, *must(&row, decoder.Decode(&row)))
	}
	slices.SortFunc(rows, func(a, b object) int {
		return exactNumber(a["id"].(json.Number)).Cmp(exactNumber(b["id"].(json.Number)))
	})
	return rows
}

func exactNumber(n json.Number) *big.Rat {
	value, _ := new(big.Rat).SetString(string(n))
	return value
}

// deltalakeTable returns a table of testdata as t, without the files whose names contain omitted.
func deltalakeTable(name, omitted string) fstest.MapFS {
	files, folder := fstest.MapFS{}, os.DirFS("../testdata/delta/"+name)
	return must(files, fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, omitted) {
			files["t/"+path] = &fstest.MapFile{Data: must(fs.ReadFile(folder, path))}
		}
		return err
	}))
}

func TestTablesOfDeltalakeAtEachVersion(t *testing.T) {
	paths := must(filepath.Glob("../testdata/delta/*.jsonl"))
	if len(paths) == 0 {
		t.Fatal("no tables")
	}
	byValue := cmp.Comparer(func(a, b json.Number) bool { return exactNumber(a).Cmp(exactNumber(b)) == 0 })
	for _, path := range paths {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(path), ".jsonl"), ".v")
		want := jsonRowsByID(must(os.ReadFile(path)))
		for _, omitted := range []string{"_last_checkpoint", "checkpoint"} {
			table := load(t, newSession(t), deltalakeTable(name, omitted), scanexec.LoadOptions{Options: options{"versionAsOf": version}})
			rowsOf := func(frame *scanexec.Frame) []object {
				var text bytes.Buffer
				must(0, export.WriteJSON(&text, frame.Schema(), frame.Batches(t.Context()), export.JSONOptions{}))
				return jsonRowsByID(text.Bytes())
			}
			if diff := cmp.Diff(want, rowsOf(table), byValue); diff != "" {
				t.Errorf("%s without %s: %s", path, omitted, diff)
			}
			// The log's statistics and partition values must not rule out a value that is there.
			for _, row := range must(collect(table.Batches(t.Context()))) {
				for i, f := range table.Schema().Fields {
					if len(f.Type.Fields) == 0 && must(must(table.Where(filter.EqNullSafe(f.Name, row[i]))).Count(t.Context())) == 0 {
						t.Errorf("%s without %s: no row has %s = %v", path, omitted, f.Name, row[i])
					}
				}
			}
		}
	}
}
