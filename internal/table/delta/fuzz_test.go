package delta

import (
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seedTable() *testtable.Table {
	table := testtable.ManyFiles(4, 1)
	for storage := range testtable.NumVectorStorages {
		table.Delete(table.Live[0], storage, 1)
	}
	table.Commit()
	return table
}

// planLog plans a table whose log is one file, and checks that no path leaves it.
func planLog(t *testing.T, name string, data []byte) {
	const most = 1 << 22
	r := dataset.Request{
		FS: storage.FromFS(fstest.MapFS{"t/_delta_log/00000000000000000000." + name: {Data: data}}), Paths: []string{"t"},
		Limits: limit.Limits{LogBytes: most, PageBytes: most, FooterBytes: most, ListLength: most, ScanBytes: 16 * most},
	}
	_, _ = History(t.Context(), r)
	index, err := Open(t.Context(), r)
	if err != nil {
		return
	}
	files, _ := index.Files(t.Context(), filter.Or(filter.Gt("id", 9), filter.IsNull("name"), filter.Eq("part", 0)))
	for _, file := range files {
		paths := []string{file.Path}
		if file.Deletes != nil && file.Deletes.Vector.Path != "" {
			paths = append(paths, file.Deletes.Vector.Path)
		}
		for _, path := range paths {
			if !strings.HasPrefix(path+"/", "t/") {
				t.Errorf("%q is outside the table", path)
			}
		}
	}
}

func FuzzCommit(f *testing.F) {
	files := seedTable().Files
	f.Add(append(files[testtable.CommitPath(0)].Data, files[testtable.CommitPath(1)].Data...))
	f.Add([]byte(`{"commitInfo":{"inCommitTimestamp":1,"operation":"WRITE"}}` + "\n" + `{"sidecar":{"path":"a"}}`))
	f.Fuzz(func(t *testing.T, text []byte) { planLog(t, "json", text) })
}

func FuzzCheckpoint(f *testing.F) {
	for _, parsedStats := range []bool{false, true} {
		table := seedTable()
		table.ParsedStats = parsedStats
		table.Checkpoint(testtable.Classic)
		f.Add(table.Files[must(fs.Glob(table.Files, "t/_delta_log/*.parquet"))[0]].Data)
	}
	f.Fuzz(func(t *testing.T, file []byte) { planLog(t, "checkpoint.parquet", file) })
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"type":"struct","fields":[{"name":"k","type":"decimal(12,2)","metadata":{"delta.columnMapping.id":1,"delta.columnMapping.physicalName":"p",`+
		`"delta.typeChanges":[{"fromType":"integer","toType":"decimal(12,2)"}]}}]}`, "name")
	f.Add(`{"type":"struct","fields":[{"name":"k","type":"date"},{"name":"m","type":{"type":"map","keyType":"string",`+
		`"valueType":{"type":"array","elementType":{"type":"udt","sqlType":"variant"}}}}]}`, "")
	f.Fuzz(func(t *testing.T, text, mode string) {
		m := &metadata{SchemaString: text, PartitionColumns: []string{"k"}, Configuration: map[string]string{"delta.columnMapping.mode": mode}}
		c, err := newColumns(m, &protocol{MinReaderVersion: 2}, new(limit.Limits))
		if err != nil {
			return
		}
		for _, field := range c.schema.Fields {
			if mode == "" && c.physicalName(&field) != field.Name {
				t.Errorf("%q has another physical name", field.Name)
			}
			_, _ = c.newStatsPruner(filter.IsNull(field.Name))
		}
	})
}

func FuzzStatistics(f *testing.F) {
	const bounds = `{"l":1,"d":0.5,"n":1.25,"t":"2024-01-01T00:00:00Z","s":{"x":"a\u00e9"}}`
	f.Add([]byte(`{"numRecords":2,"minValues":` + bounds + `,"maxValues":` + bounds + `,"nullCount":{"l":0,"s":{"x":2}}}`))
	f.Add([]byte(`"{\"numRecords\":1,\"nullCount\":{\"l\":1}}"`))
	c := must(newColumns(&metadata{SchemaString: `{"type":"struct","fields":[{"name":"l","type":"long"},{"name":"d","type":"double"},
		{"name":"n","type":"decimal(38,2)"},{"name":"t","type":"timestamp"},
		{"name":"s","type":{"type":"struct","fields":[{"name":"x","type":"string"}]}}]}`}, new(protocol), new(limit.Limits)))
	pruner := must(c.newStatsPruner(must(filter.Parse("l IS NULL OR l = 7 OR d < 0 OR n > 5 OR t < TIMESTAMP '2000-01-01 00:00:00' OR s.x = 'z'"))))
	f.Fuzz(func(t *testing.T, stats []byte) {
		pruner.mayMatch(stats, new(listing.Values))
		if !pruner.mayMatch(nil, new(listing.Values)) {
			t.Error("these statistics rule out the next file, which has none")
		}
	})
}

func FuzzZ85(f *testing.F) {
	f.Add([]byte("HelloWorld"))
	f.Add([]byte("#####"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if data, err := decodeZ85(string(input)); err == nil && testtable.Z85(data) != string(input) {
			t.Errorf("decoded as %x", data)
		}
		if data, err := decodeZ85(testtable.Z85(input)); err != nil || !bytes.HasPrefix(data, input) {
			t.Errorf("came back as %x, with error %v", data, err)
		}
	})
}
