package iceberg

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

var fuzzLimits = limit.Limits{LogBytes: 1 << 22}

// fuzzedTable has each kind of delete.
func fuzzedTable() fstest.MapFS {
	table := testtable.NewIceberg(&vector.Schema{Fields: []vector.Field{
		{ID: 1, Name: "id", Type: primitives["long"]}, {ID: 2, Name: "name", Type: primitives["string"]}, {ID: 3, Name: "at", Type: primitives["timestamptz"]},
	}}, testtable.PartitionField{SourceID: 1, Transform: "bucket[2]"}, testtable.PartitionField{SourceID: 2, Transform: "identity"}, testtable.PartitionField{SourceID: 3, Transform: "day"})
	rows := [][]any{{int64(1), "a", time.Unix(0, 0).UTC()}}
	a, b := table.Append(rows), table.Append(rows)
	table.Commit()
	table.DeletePositions(map[*testtable.Entry][]uint64{a: {0}})
	table.DeleteByVector(b, 0)
	table.DeleteEqual(a.Partition, []int32{1}, rows)
	table.Defaults = map[int32]any{2: "b"}
	table.Metadata = testtable.Object{"properties": testtable.Object{"schema.name-mapping.default": `[{"field-id":1,"names":["n"]}]`}}
	table.Commit()
	return table.Files
}

// fuzzFile plans the table with other bytes in one file, and checks that no path leaves it.
func fuzzFile(f *testing.F, files fstest.MapFS, path, seeds string) {
	paths, _ := fs.Glob(files, seeds)
	for _, seed := range paths {
		f.Add(files[seed].Data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files := maps.Clone(files)
		files[path] = &fstest.MapFile{Data: data}
		r := dataset.Request{FS: storage.FromFS(files), Paths: []string{"t"}, Limits: fuzzLimits}
		_, _ = History(t.Context(), r)
		index, err := Open(t.Context(), r)
		if err != nil {
			return
		}
		planned, _ := index.Files(t.Context(), filter.Or(filter.Eq("id", 1), filter.IsNull("name"), filter.Gt("at", time.Unix(1e6, 0))))
		for _, file := range planned {
			if !strings.HasPrefix(filepath.ToSlash(filepath.Clean(file.Path))+"/", "t/") || file.NumRows < 0 {
				t.Errorf("planned %s with %d rows", file.Path, file.NumRows)
			}
		}
	})
}

func FuzzMetadata(f *testing.F) {
	fuzzFile(f, fuzzedTable(), "t/metadata/v2.metadata.json", "t/metadata/v*")
}

func FuzzManifestList(f *testing.F) {
	fuzzFile(f, fuzzedTable(), "t/metadata/snap-2.avro", "t/metadata/snap-*")
}

func FuzzManifest(f *testing.F) {
	files := fuzzedTable()
	metadata := files["t/metadata/v2.metadata.json"]
	// Without a list, a manifest may have any size. These have no spec in their headers, and so take spec 0.
	metadata.Data = []byte(strings.NewReplacer(`"manifest-list":"`+testtable.IcebergLocation+`/metadata/snap-2.avro"`, `"manifests":["metadata/manifest-3.avro","fuzzed"]`,
		`"spec-id":0`, `"spec-id":1`, `"spec-id":1`, `"spec-id":0`).Replace(string(metadata.Data)))
	fuzzFile(f, files, "t/fuzzed", "t/metadata/manifest-*")
}

func FuzzAvroFile(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/iceberg/identities/metadata/*.avro") // these are compressed
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := new(avroSchemas).open(data); err == nil {
			_ = file.each(t.Context(), &lake.LogReader{Limits: fuzzLimits}, new(entryRecord), func() error { return nil })
		}
	})
}

func FuzzValues(f *testing.F) {
	for name := range primitives {
		f.Add(`"`+name+`"`, `"1970-01-01"`, "month", []byte{1, 0, 0, 0})
	}
	f.Add(`"decimal(38,2)"`, `"1.50"`, "truncate[10]", []byte{0x80, 0})
	f.Add(`"fixed[2]"`, `"00ff"`, "identity", []byte{0, 1})
	f.Add(`{"type":"map","key":"int","value":{"type":"list","element":{"type":"struct","fields":[{"id":2,"name":"a","type":"time"}]}}}`,
		`{"keys":[1],"values":[[{"2":"01:02:03"}]]}`, "bucket[3]", []byte{})
	f.Fuzz(func(t *testing.T, typ, initial, transform string, bound []byte) {
		m, err := parseMetadata([]byte(`{"format-version":3,"schema":{"fields":[{"id":1,"name":"v","type":` + typ + `,"initial-default":` + initial + `}]}}`))
		if err != nil {
			return
		}
		c, err := newColumns(m, 0, &fuzzLimits)
		if err != nil || len(c.schema.Fields) != 1 {
			return
		}
		column := &c.schema.Fields[0]
		_, _ = Defaults(c.defaults).Of(column)
		// A value lies within bounds that are that value.
		value := decodeValue(bound, &column.Type)
		_, _ = partitionText(bound, &column.Type)
		if p, err := c.newPruner(filter.Eq("v", value)); err == nil && value != nil && isPrimitive(&column.Type) {
			s := newSpec(specJSON{Fields: []partitionField{{SourceIDs: []int32{column.ID}, Transform: transform}}})
			kept := p.keepsManifest(&manifest{Partitions: []fieldSummary{{Lower: &bound, Upper: &bound}}}, s)
			if !kept && transform == "identity" && p.MayMatch([]lake.Range{{}}) {
				t.Errorf("%v is outside its own bounds", value)
			}
		}
	})
}
