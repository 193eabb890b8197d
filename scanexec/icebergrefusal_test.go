package scanexec_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
)

func TestIcebergRefusals(t *testing.T) {
	type damage = func(*testtable.Iceberg)
	metadata := func(key string, value any) damage {
		return func(x *testtable.Iceberg) { x.Metadata = object{key: value}; x.Commit() }
	}
	const data, otherData, positions, vector, equalities = 0, 1, 2, 3, 4
	entry := func(i int, key string, value any) damage {
		return func(x *testtable.Iceberg) { x.Entries[i].Record[key] = value; x.Commit() }
	}
	files := func(pattern string, change func([]byte) []byte) damage {
		return func(x *testtable.Iceberg) {
			for _, path := range must(fs.Glob(x.Files, pattern)) {
				if x.Files[path].Data = change(x.Files[path].Data); x.Files[path].Data == nil {
					delete(x.Files, path)
				}
			}
		}
	}
	cut, remove := func(b []byte) []byte { return b[:len(b)-1] }, func([]byte) []byte { return nil }
	column := func(typ string, initial any) damage {
		return metadata("schemas", []object{{"schema-id": 3, "type": "struct", "fields": []object{{"id": 7, "name": "v", "type": typ, "initial-default": initial}, {"id": 1, "name": "id", "type": "long"}}}})
	}
	unsupported := reader.ErrUnsupported
	for i, c := range []struct {
		damage
		kind error
		part string
	}{
		{metadata("format-version", 4), unsupported, "format version 4"},
		{metadata("encryption-keys", []object{{}}), unsupported, "encryption"},
		{metadata("current-schema-id", 9), reader.ErrCorrupt, "no schema 9"},
		{metadata("current-snapshot-id", 9), nil, "no snapshot 9"},
		{metadata("partition-specs", []object{{"spec-id": 5}}), reader.ErrCorrupt, "no partition spec 0"},
		{column("interval", nil), unsupported, `"interval"`},
		{column("int", "x"), reader.ErrCorrupt, "default"},
		{column("fixed[2]", "00"), nil, `v`},
		{entry(data, "file_format", "ORC"), unsupported, "ORC"},
		{entry(otherData, "file_format", "AVRO"), unsupported, "AVRO"},
		{entry(positions, "file_format", "ORC"), unsupported, "ORC"},
		{entry(equalities, "file_format", "AVRO"), unsupported, "AVRO"},
		{entry(data, "key_metadata", []byte("k")), unsupported, "encryption"},
		{entry(vector, "key_metadata", []byte("k")), unsupported, "encryption"},
		{entry(data, "file_path", "s3://bucket/warehouse/table2/a"), nil, "outside the table's folder"},
		{entry(positions, "file_path", testtable.IcebergLocation+"/../a"), nil, "outside the table's folder"},
		{entry(vector, "file_path", "/a"), nil, "outside the table's folder"},
		{entry(equalities, "file_path", "../a"), nil, "outside the table's folder"},
		{entry(data, "record_count", 4), reader.ErrChanged, "it has 3 rows"},
		{entry(data, "record_count", -1), reader.ErrCorrupt, "-1 rows"},
		{entry(positions, "record_count", 4), reader.ErrChanged, "it has 1 rows"},
		{entry(vector, "record_count", 2), reader.ErrCorrupt, "vector"},
		{entry(vector, "content_size_in_bytes", 3), reader.ErrCorrupt, "vector"},
		{entry(vector, "content_offset", -1), reader.ErrCorrupt, "vector"},
		{entry(vector, "referenced_data_file", nil), reader.ErrCorrupt, "names no data file"},
		{entry(equalities, "equality_ids", nil), reader.ErrCorrupt, "without a key"},
		{entry(equalities, "equality_ids", []int32{8}), reader.ErrCorrupt, "field id 8"},
		{entry(equalities, "content", 3), reader.ErrCorrupt, "content 3"},
		{func(x *testtable.Iceberg) {
			x.DeletePositions(map[*testtable.Entry][]uint64{x.Entries[data]: {3}})
			x.Commit()
		}, reader.ErrCorrupt, "3"},
		{files("t/metadata/snap*", cut), reader.ErrCorrupt, "snap-2.avro"},
		{files("t/metadata/manifest*", cut), reader.ErrCorrupt, "manifest-"},
		{files("t/metadata/v2*", cut), reader.ErrCorrupt, "v2.metadata.json"},
		{files("t/metadata/manifest*", remove), fs.ErrNotExist, "manifest-"},
		{files("t/data/*/part*", remove), fs.ErrNotExist, "part-"},
		{files("t/data/*/positions*", remove), fs.ErrNotExist, "positions-"},
		{files("t/data/*/equalities*", remove), fs.ErrNotExist, "equalities-"},
		{files("t/data/vectors*", remove), fs.ErrNotExist, "vectors-"},
	} {
		t.Run(fmt.Sprint(i, c.part), func(t *testing.T) {
			table := icebergOfIDs()
			a, b := table.Append(ids(0, 1, 2)), table.Append(ids(3, 4))
			table.Commit()
			table.DeletePositions(map[*testtable.Entry][]uint64{a: {0}})
			table.DeleteByVector(b, 0)
			table.DeleteEqual(testtable.Partition{}, []int32{1}, ids(1))
			table.Commit()
			wantTableRows(t, table.Files, nil, ids(2, 4))
			c.damage(table)
			wantTableError(t, table.Files, nil, c.kind, c.part)
		})
	}
}

func TestIcebergCurrentMetadataFile(t *testing.T) {
	table := icebergOfIDs()
	var versions [][]byte // each has its index as its only row, and 3 is of another table
	for i := range 4 {
		table.Metadata = object{"table-uuid": fmt.Sprint(i / 3), "last-updated-ms": i}
		table.Entries = nil
		table.Append(ids(int64(i)))
		table.Commit()
		path := fmt.Sprintf("t/metadata/v%d.metadata.json", i+1)
		versions = append(versions, table.Files[path].Data)
		delete(table.Files, path)
	}
	const rivals = -1
	for _, c := range []struct {
		versions map[string]int // by name, in which * stands for .metadata.json
		hint     string
		want     int64
	}{
		{map[string]int{"v9*": 0, "v10*": 1, "aaaaaaaa-0*": 2}, "", 1},
		{map[string]int{"v1*": 0, "v2.gz*": 1, "v4*": 2}, "1\n", 1},
		{map[string]int{"v1*": 0, "v3*.gz": 1}, "garbage", 1},
		{map[string]int{"00009-aaaaaaaa-0*": 0, "00010-aaaaaaaa-0.gz*": 1}, "", 1},
		{map[string]int{"00001-aaaaaaaa-0*": 0, "v1*": 1}, "", 1},
		{map[string]int{"00001-aaaaaaaa-0*": 1, "v1*": 0}, "", rivals},
		{map[string]int{"00001-aaaaaaaa-0*": 0, "00001-bbbbbbbb-0*": 1}, "", rivals},
		{map[string]int{"00000-aaaaaaaa-0*": 3, "00001-bbbbbbbb-0*": 1}, "", rivals},
	} {
		files, names := maps.Clone(table.Files), []string{}
		for name, version := range c.versions {
			name, data := strings.Replace(name, "*", ".metadata.json", 1), versions[version]
			if strings.Contains(name, ".gz") {
				var compressed bytes.Buffer
				w := gzip.NewWriter(&compressed)
				must(w.Write(data))
				must(0, w.Close())
				data = compressed.Bytes()
			}
			files["t/metadata/"+name], names = &fstest.MapFile{Data: data}, append(names, name)
		}
		if c.hint != "" {
			files["t/metadata/version-hint.text"] = &fstest.MapFile{Data: []byte(c.hint)}
		}
		if c.want == rivals {
			wantTableError(t, files, nil, nil, names...)
		} else {
			wantTableRows(t, files, nil, ids(c.want))
		}
	}
}
