package spark

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/vector"
)

func onDisk(t *testing.T, files fstest.MapFS) string {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, files))
	return filepath.Join(folder, testtable.Root)
}

func wantQuery(t *testing.T, w Worker, root string, pushed object, want string) {
	t.Helper()
	got, err := query(t, w, root, pushed, func() {})
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}

func TestATableKeepsItsMappingAndDeletes(t *testing.T) {
	for _, mapping := range []string{"", "name", "id"} {
		schema := schemaOf("n", vector.KindInt64)
		schema.Fields[0].ID, schema.Fields[0].Nullable = 7, true
		table := testtable.New(schema)
		table.Mapping = mapping
		file := table.Append([][]any{{int64(0)}, {int64(1)}, {int64(2)}, {int64(3)}})
		table.Commit()
		table.Delete(file, testtable.ByUUID, 1)
		table.Commit()
		root := onDisk(t, table.Files)
		wantQuery(t, Worker{}, root, object{}, "int64 [0 2 3]")
		wantQuery(t, Worker{}, root, object{"filter": filter.Ge("n", 1), "limit": 1}, "int64 [2]")
		wantQuery(t, Worker{}, root, object{"options": object{"versionasof": "0"}}, "int64 [0 1 2 3]")
		wantQuery(t, counter(schemaOf("count", vector.KindUint32)), root, object{"options": object{"versionasof": "1"}}, "int64 [3]")

		other := json.RawMessage(`{"type":"struct","fields":[{"name":"n","type":"integer"}]}`)
		_, err := ask(t, Worker{}, object{"do": "plan", "paths": []string{root}, "schema": other})
		wantError(t, err, "another schema")
	}
}

func TestASinkGivesItsCommittedFiles(t *testing.T) {
	file := testfile.Write(schemaOf("n", vector.KindInt64), [][]any{{int64(1)}}, testfile.Options{})
	log := fmt.Appendf(nil, "v1\n"+`{"path":"file:///moved/code=007/a.parquet","size":%d,"action":"add"}`, len(file))
	root := onDisk(t, fstest.MapFS{
		"t/_spark_metadata/0": {Data: log}, "t/code=007/a.parquet": {Data: file}, "t/code=x/uncommitted.parquet": {Data: file},
	})
	wantQuery(t, Worker{}, root, object{}, "int64 [1]")
}

func TestRefusalsForTables(t *testing.T) {
	table := testtable.New(schemaOf("n", vector.KindInt64))
	table.Append([][]any{{int64(1)}})
	table.Commit()
	_, err := describe(t, Worker{}, object{"paths": []string{onDisk(t, table.Files)}, "options": object{"modifiedbefore": "2020-01-01T00:00:00"}})
	wantError(t, err, "takes no option modifiedbefore")
	_, err = describe(t, Worker{}, object{"paths": []string{"../../testdata/iceberg/identities"}, "isUTC": false})
	wantError(t, err, "would be read in UTC")
}

func TestAVoidColumnIsNullIntegers(t *testing.T) {
	table := testtable.New(schemaOf("n", vector.KindInt64))
	table.Append([][]any{{int64(1)}})
	table.Commit()
	table.Stage("metaData", object{"schemaString": `{"type":"struct","fields":[{"name":"nothing","type":"void"},{"name":"n","type":"long"}]}`})
	table.Commit()
	wantQuery(t, Worker{}, onDisk(t, table.Files), object{}, "int32 [(null)]")
}

func TestASchemaMayLeaveOutTheColumnsThatSparkLacks(t *testing.T) {
	schema := schemaOf("n", vector.KindInt64)
	schema.Fields = append(schema.Fields, vector.Field{Name: "key", Type: vector.Type{Kind: vector.KindUUID}})
	index := &dataset.List{Described: dataset.Table{Schema: schema}}
	adopt := func(given *vector.Schema) error {
		_, err := new(Worker).adoptTable(index, dataset.Request{Paths: []string{"t"}, Schema: given})
		return err
	}
	check(t, adopt(schemaOf("n", vector.KindInt64)))
	wantError(t, adopt(noColumns), "another schema")
}
