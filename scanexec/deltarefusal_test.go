package scanexec_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// threeCommits returns a Delta table whose version v adds a file with the ids 2v and 2v+1.
func threeCommits() *testtable.Table {
	table := testtable.New(idSchema)
	for v := range int64(3) {
		table.Append(ids(2*v, 2*v+1))
		table.Commit()
	}
	return table
}

// readTable returns the rows of a path, or the first error on the way to them.
func readTable(t *testing.T, files storage.FS, path string, opts options) ([][]any, error) {
	frame, err := scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: files, Options: opts}, path)
	if err != nil {
		return nil, err
	}
	return collect(frame.Batches(t.Context()))
}

func wantTableRows(t *testing.T, files fstest.MapFS, opts options, want [][]any) {
	t.Helper()
	got, err := readTable(t, storage.FromFS(files), "t", opts)
	if diff := testfile.Diff(want, got); diff != "" || err != nil {
		t.Errorf("with the options %v: %s, error %v", opts, diff, err)
	}
}

func wantTableError(t *testing.T, files fstest.MapFS, opts options, kind error, parts ...string) {
	t.Helper()
	_, err := readTable(t, storage.FromFS(files), "t", opts)
	if wantError(t, err, parts...); kind != nil && !errors.Is(err, kind) {
		t.Errorf("got error %v, want a kind of %q", err, kind)
	}
}

func TestDeltaRefusals(t *testing.T) {
	type damage = func(*testtable.Table)
	commit := func(kind string, body object) damage {
		return func(x *testtable.Table) { x.Stage(kind, body); x.Commit() }
	}
	features := func(names ...string) damage {
		return commit("protocol", object{"minReaderVersion": 3, "readerFeatures": names})
	}
	column := func(typ, metadata string) damage {
		return commit("metaData", object{"schemaString": `{"type":"struct","fields":[{"name":"id","type":"` + typ + `","metadata":{` + metadata + `}}]}`})
	}
	mapping := func(mode string) damage {
		return commit("metaData", object{
			"schemaString": `{"type":"struct","fields":[{"name":"id","type":"long"}]}`, "configuration": object{"delta.columnMapping.mode": mode},
		})
	}
	deletion := func(storage testtable.VectorStorage, position uint64, changes object) damage {
		return func(x *testtable.Table) {
			f := x.Live[0]
			x.Delete(f, storage, position)
			for key, value := range changes {
				f.Add["deletionVector"].(object)[key] = value
			}
			x.Commit()
		}
	}
	// change alters the files that match a pattern, or removes them if to is nil.
	change := func(before damage, pattern string, to func([]byte) []byte) damage {
		return func(x *testtable.Table) {
			before(x)
			for _, path := range must(fs.Glob(x.Files, pattern)) {
				if to == nil {
					delete(x.Files, path)
				} else {
					x.Files[path].Data = to(x.Files[path].Data)
				}
			}
		}
	}
	checkpoint := func(kind testtable.CheckpointKind) damage {
		return func(x *testtable.Table) { x.Checkpoint(kind); x.CleanUp(2) }
	}
	sound, stored := func(*testtable.Table) {}, deletion(testtable.ByUUID, 0, nil)
	cut := func(data []byte) []byte { return data[:len(data)-9] }
	flip := func(data []byte) []byte { data[len(data)-5] ^= 1; return data }

	for name, c := range map[string]struct {
		damage damage
		kind   error
		says   string
	}{
		"reader version":    {commit("protocol", object{"minReaderVersion": 4}), reader.ErrUnsupported, "reader version 4"},
		"no reader version": {commit("protocol", object{}), reader.ErrCorrupt, "reader version 0"},
		"feature":           {features("deletionVectors", "timeMachine"), reader.ErrUnsupported, "feature timeMachine"},
		"catalog":           {features("catalogManaged"), reader.ErrUnsupported, "catalogManaged"},
		"format":            {commit("metaData", object{"format": object{"provider": "orc"}}), reader.ErrUnsupported, `"orc"`},
		"type":              {column("interval", ""), reader.ErrUnsupported, `"interval"`},
		"decimal":           {column("decimal(0,5)", ""), reader.ErrCorrupt, "schema"},
		"type change":       {column("long", `"delta.typeChanges":[{"fromType":"string","toType":"long"}]`), reader.ErrUnsupported, `from "string" to "long"`},
		"mapping mode":      {mapping("position"), reader.ErrUnsupported, `"position"`},
		"no physical name":  {mapping("name"), reader.ErrCorrupt, "physical name"},
		"no path":           {commit("add", object{"size": 1}), reader.ErrCorrupt, "no path"},
		"bad escape":        {commit("add", object{"path": "a%zz", "size": 1}), reader.ErrCorrupt, "a%zz"},
		"no size":           {commit("add", object{"path": "a"}), reader.ErrCorrupt, "0 bytes"},

		"gap":             {change(sound, testtable.CommitPath(1), nil), reader.ErrCorrupt, "lacks commit 1"},
		"no first commit": {change(sound, testtable.CommitPath(0), nil), reader.ErrCorrupt, "lacks commit 0"},
		"cut commit":      {change(sound, testtable.CommitPath(2), cut), reader.ErrCorrupt, "02.json: "},
		"empty commit":    {change(sound, testtable.CommitPath(2), func([]byte) []byte { return nil }), reader.ErrCorrupt, "is empty"},
		"missing file":    {change(sound, "t/part-00002*", nil), fs.ErrNotExist, "part-00002"},
		"missing part":    {change(checkpoint(testtable.MultiPart), "t/*/*02.0*03.parquet", nil), reader.ErrCorrupt, "lacks commit 1"},
		"missing sidecar": {change(checkpoint(testtable.V2JSONWithSidecars), "t/*/_sidecars/*", nil), fs.ErrNotExist, "_sidecars"},
		"cut checkpoint":  {change(checkpoint(testtable.Classic), "t/*/*.parquet", cut), reader.ErrCorrupt, "checkpoint.parquet"},
		"no checkpoint": {
			change(checkpoint(testtable.Classic), "t/*/*.parquet", func([]byte) []byte { return parquet(idSchema).Data }),
			reader.ErrCorrupt, "columns of a checkpoint",
		},

		"missing vector":  {change(stored, "t/*.bin", nil), fs.ErrNotExist, "deletion_vector_"},
		"cut vector":      {change(stored, "t/*.bin", cut), nil, "deletion_vector_"},
		"vector checksum": {change(stored, "t/*.bin", flip), reader.ErrCorrupt, "checksum"},
		"vector count":    {deletion(testtable.Inline, 0, object{"cardinality": 2}), reader.ErrCorrupt, "deletes 1 rows, but the log says 2"},
		"vector position": {deletion(testtable.Inline, 2, nil), reader.ErrCorrupt, "row 2 of a file with 2"},
		"far position":    {deletion(testtable.ByUUID, math.MaxUint64, nil), reader.ErrCorrupt, "of a file with 2"},
		"vector size":     {deletion(testtable.ByUUID, 0, object{"sizeInBytes": 8}), reader.ErrCorrupt, "the log says 8"},
		"huge vector":     {deletion(testtable.ByUUID, 0, object{"sizeInBytes": 1 << 29}), reader.ErrCorrupt, "cannot have 536870912"},
		"vector offset":   {deletion(testtable.ByUUID, 0, object{"offset": -1}), reader.ErrCorrupt, "at byte -1"},
		"inline size":     {deletion(testtable.Inline, 0, object{"sizeInBytes": 999}), reader.ErrCorrupt, "999 bytes"},
		"vector's UUID":   {deletion(testtable.ByUUID, 0, object{"pathOrInlineDv": "short"}), reader.ErrCorrupt, "UUID"},
		"vector storage":  {deletion(testtable.ByUUID, 0, object{"storageType": "x"}), reader.ErrUnsupported, `storage type "x"`},
	} {
		t.Run(name, func(t *testing.T) {
			table := threeCommits()
			c.damage(table)
			wantTableError(t, table.Files, nil, c.kind, c.says)
			if table.Version > 2 { // the past is not affected
				wantTableRows(t, table.Files, options{"versionAsOf": "2"}, ids(0, 1, 2, 3, 4, 5))
			}
		})
	}
}

func TestWhatADeltaReaderPassesOver(t *testing.T) {
	table := threeCommits()
	table.Checkpoint(testtable.MultiPart)
	delete(table.Files, must(fs.Glob(table.Files, "t/*/*01.0*03.parquet"))[0])
	table.Stage("protocol", object{"minReaderVersion": 3, "readerFeatures": []string{"vacuumProtocolCheck"}, "writerFeatures": []string{"unknown"}})
	table.Stage("cdc", object{"path": "_change_data/a"})
	table.Stage("unknown", object{"add": object{"path": "a"}})
	table.Stage("remove", object{"path": "never-added"})
	table.Stage("remove", object{"path": table.Live[0].Path, "deletionVector": object{"storageType": "i", "pathOrInlineDv": "other"}})
	table.Stage("add", table.Live[1].Add)
	table.Commit()
	for _, name := range []string{"%020d.crc", ".%020d.json.tmp", "%020[1]d.%020[1]d.compacted.json", "_staged_commits/%020d.json"} {
		table.Files["t/_delta_log/"+fmt.Sprintf(name, 4)] = &fstest.MapFile{Data: []byte("nonsense")}
	}
	table.Files[strings.Replace(testtable.CommitPath(3), "json", "checkpoint.parquet", 1)] = &fstest.MapFile{}
	table.Files["t/uncommitted.parquet"] = parquet(idSchema, ids(99)...)
	wantTableRows(t, table.Files, nil, ids(0, 1, 2, 3, 4, 5))
}

func TestCheckpointWithoutColumnsForFiles(t *testing.T) {
	table := testtable.New(idSchema)
	table.Commit()
	table.StageMetadata()
	table.Append(ids(1))
	table.Commit()
	schema := schemaOf(field("protocol", nested(vector.KindStruct, field("minReaderVersion", int32Type))), field("txn", nested(vector.KindStruct, field("appId", stringType))))
	table.Files[strings.Replace(testtable.CommitPath(0), "json", "checkpoint.parquet", 1)] = parquet(schema,
		[]any{object{"minReaderVersion": int32(1)}, nil}, []any{nil, object{"appId": "a"}})
	wantTableRows(t, table.Files, nil, ids(1))
}

func TestLoadsThatATableRefuses(t *testing.T) {
	table := testtable.ManyFiles(2, 1)
	s, files := scanexec.NewSession(), storage.FromFS(table.Files)
	for _, paths := range [][]string{{"t/*"}, {"t/*/*.parquet"}, {"t/part=0"}, {"."}, {"t", "t"}} {
		wantError(t, failure(s.Load(t.Context(), scanexec.LoadOptions{FS: files}, paths...)), "Delta table", "ignoreTableLog")
	}
	wantError(t, failure(s.Load(t.Context(), scanexec.LoadOptions{FS: files, Schema: idSchema}, "t")), "takes none from the user")
	wantError(t, failure(s.Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(shops()), Format: "delta"}, "t")), "not a Delta table")
	wantTableError(t, table.Files, options{"pathGlobFilter": "*"}, nil, "pathGlobFilter")
	wantTableError(t, table.Files, options{"versionAsOf": "1"}, nil, "no version 1", "latest is 0")
	wantTableError(t, table.Files, options{"versionAsOf": "-1"}, nil, "0 or more")
	wantTableError(t, table.Files, options{"versionAsOf": "0", "timestampAsOf": "2024-01-01"}, nil, "only one of")
	wantTableError(t, shops(), options{"versionAsOf": "0"}, nil, "no history")
}

func TestPathsOutsideATable(t *testing.T) {
	type build = func(x *testtable.Table, dir string)
	dataAt := func(uri string) build {
		return func(x *testtable.Table, dir string) {
			x.AppendBytes("../other/a", parquet(idSchema, ids(1)...).Data).Add["path"] = strings.Replace(uri, "DIR", dir, 1)
			x.Commit()
		}
	}
	vectorAt := func(storageType, text, name string) build {
		return func(x *testtable.Table, dir string) {
			bitmap, count := testtable.Bitmap([]uint64{0})
			x.Files["other/"+name] = &fstest.MapFile{Data: append([]byte{1}, testtable.Framed(bitmap)...)}
			x.Append(ids(0, 1)).Add["deletionVector"] = object{
				"storageType": storageType, "pathOrInlineDv": strings.Replace(text, "DIR", dir, 1), "offset": 1, "sizeInBytes": len(bitmap), "cardinality": count,
			}
			x.Commit()
		}
	}
	sidecarAt := func(uri string) build {
		return func(x *testtable.Table, dir string) {
			x.Append(ids(1))
			x.Commit()
			x.Checkpoint(testtable.V2JSONWithSidecars)
			checkpoint := x.Files[must(fs.Glob(x.Files, "t/*/*checkpoint*.json"))[0]]
			for _, path := range must(fs.Glob(x.Files, "t/*/_sidecars/*")) {
				name := filepath.Base(path)
				x.Files["other/"+name] = x.Files[path]
				checkpoint.Data = []byte(strings.Replace(string(checkpoint.Data), name, strings.Replace(uri, "DIR", dir, 1)+name, 1))
			}
		}
	}
	for name, build := range map[string]build{
		"dots": dataAt("../other/a"), "later dots": dataAt("b/../../other/a"), "escaped": dataAt("%2E%2e%2Fother/a"),
		"absolute": dataAt("DIR/other/a"), "URI": dataAt("file://DIR/other/a"), "through the root": dataAt("file:DIR/t/../other/a"),
		"vector":           vectorAt("p", "file:DIR/other/v", "v"),
		"vector's prefix":  vectorAt("u", "../other"+testtable.Z85(make([]byte, 16)), "deletion_vector_00000000-0000-0000-0000-000000000000.bin"),
		"sidecar":          sidecarAt("../../../other/"),
		"absolute sidecar": sidecarAt("file:DIR/other/"),
	} {
		t.Run(name, func(t *testing.T) {
			dir, table := t.TempDir(), testtable.New(idSchema)
			build(table, filepath.ToSlash(dir))
			for path, file := range table.Files {
				writeFile(t, filepath.Join(dir, path), file.Data)
			}
			wantError(t, failure(readTable(t, nil, dir+"/t", nil)), "outside the table's folder", "allowPathsOutsideTable")
			rows, err := readTable(t, nil, dir+"/t", options{"allowPathsOutsideTable": "true"})
			if diff := testfile.Diff(ids(1), rows); diff != "" || err != nil {
				t.Errorf("when allowed: %s, error %v", diff, err)
			}
		})
	}
}

func TestSpellingsOfPathsWithinATable(t *testing.T) {
	dir, table := filepath.ToSlash(t.TempDir()), testtable.New(idSchema)
	var files []*testtable.File
	for i, name := range []string{"a b+%41", "_hidden", "k=a:/b", "..a", "absolute", "removed"} {
		files = append(files, table.AppendBytes(name, parquet(idSchema, ids(int64(i))...).Data))
	}
	files[4].Add["path"] = "file://" + dir + "/t/absolute"
	table.Commit()
	table.Stage("remove", object{"path": "file:" + dir + "/t/%72emoved"})
	table.Commit()
	must(0, os.CopyFS(dir, table.Files))
	t.Chdir(dir + "/t")
	for _, path := range []string{dir + "/t", dir + "/t/", ".", "../t"} {
		rows, err := readTable(t, nil, path, nil)
		if diff := testfile.Diff(ids(0, 1, 2, 3, 4), rows); diff != "" || err != nil {
			t.Errorf("%s: %s, error %v", path, diff, err)
		}
	}
}

func TestLimitsOnALog(t *testing.T) {
	table := testtable.ManyFiles(30, 10)
	wantTableError(t, table.Files, options{"maxLogBytes": "5000"}, reader.ErrLimit, "LogBytes") // each commit alone would fit
	wantTableError(t, table.Files, options{"maxColumns": "2"}, reader.ErrLimit, "Columns")
	for kind := range testtable.NumCheckpointKinds {
		table := testtable.ManyFiles(30, 1)
		table.Checkpoint(kind)
		wantTableError(t, table.Files, options{"maxLogBytes": "3000"}, reader.ErrLimit, "LogBytes")
	}

	deep := `{"type":"struct","fields":[{"name":"a","type":` + strings.Repeat(`{"type":"array","elementType":`, 5000) + `"long"` + strings.Repeat("}", 5001) + "]}"
	table.Stage("metaData", object{"schemaString": deep})
	table.Commit()
	wantTableError(t, table.Files, nil, reader.ErrLimit, "SchemaDepth")

	far := threeCommits()
	far.Files[strings.Replace(testtable.CommitPath(0), "/00", "/09", 1)] = far.Files[testtable.CommitPath(2)]
	wantTableError(t, far.Files, nil, reader.ErrCorrupt, "lacks commit 8999999999999999999")

	rows := slices.Repeat(ids(0), 40_000)
	large := testtable.WithDeletes(idSchema, testfile.Write(idSchema, rows, testfile.Options{}), []uint64{39_999})
	wantTableError(t, large.Files, options{"maxLogBytes": "3000"}, reader.ErrLimit, "deletion vector", "LogBytes")
}
