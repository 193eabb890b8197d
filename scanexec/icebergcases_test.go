package scanexec_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func icebergOfIDs(more ...vector.Field) *testtable.Iceberg {
	return testtable.NewIceberg(schemaOf(append([]vector.Field{fieldOfID(1, "id", int64Type)}, more...)...))
}

// replaceData gives an entry another file.
func replaceData(table *testtable.Iceberg, e *testtable.Entry, schema *vector.Schema, rows [][]any) {
	data := testfile.Write(schema, rows, testfile.Options{})
	table.Files["t/"+e.Path].Data, e.Record["file_size_in_bytes"] = data, len(data)
}

func TestIcebergDefaults(t *testing.T) {
	at := time.Date(2017, 11, 16, 22, 31, 8, 123456000, time.UTC)
	for _, c := range []struct {
		typ    vector.Type
		stated string
		want   any
	}{
		{vector.Type{Kind: vector.KindBool}, `true`, true},
		{int64Type, `9007199254740993`, int64(1<<53 + 1)},
		{vector.Type{Kind: vector.KindFloat32}, `1e-1`, float32(0.1)},
		{decimalOf(5, 2), `"-14.20"`, vector.NewDecimal(-1420, 2)},
		{decimalOf(12, 9), `"1E-9"`, vector.NewDecimal(1, 9)},
		{stringType, `""`, ""},
		{stringType, `"\u00e9%20"`, "é%20"},
		{dateType, `"2017-11-16"`, at.Truncate(24 * time.Hour)},
		{vector.Type{Kind: vector.KindTime, Unit: time.Microsecond}, `"22:31:08.123456"`, at.Sub(at.Truncate(24 * time.Hour))},
		{vector.Type{Kind: vector.KindTime, Unit: time.Microsecond}, `"22:31"`, 22*time.Hour + 31*time.Minute},
		{instantType, `"2017-11-16T22:31:08.123456+00:00"`, at},
		{instantType, `"2017-11-16T22:31:00+00:00"`, at.Truncate(time.Minute)},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond}, `"2017-11-16T22:31:08.123456789"`, at.Add(789)},
		{vector.Type{Kind: vector.KindUUID}, `"01000000-0000-0000-0000-0000000000ff"`, [16]byte{1, 15: 0xFF}},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 2}, `"00FF"`, []byte{0, 0xFF}},
		{vector.Type{Kind: vector.KindBinary}, `""`, []byte{}},
		{nested(vector.KindList, fieldOfID(3, "element", int32Type)), `[1,null]`, []any{int32(1), nil}},
		{nested(vector.KindMap, vector.Field{ID: 3, Name: "key", Type: stringType}, fieldOfID(4, "value", int32Type)), `{"keys":["a"],"values":[1]}`, []vector.MapEntry{{Key: "a", Value: int32(1)}}},
		{nested(vector.KindStruct, fieldOfID(3, "a", int32Type), fieldOfID(9, "b", int32Type)), `{"3":1}`, object{"a": int32(1), "b": int32(7)}},
	} {
		t.Run(c.stated, func(t *testing.T) {
			table := icebergOfIDs()
			table.Append(ids(0, 1))
			table.Schema, table.Defaults = icebergOfIDs(fieldOfID(2, "v", c.typ)).Schema, map[int32]any{2: json.RawMessage(c.stated), 9: 7}
			table.Append([][]any{{int64(2), nil}})
			table.Commit()
			want := [][]any{{int64(0), c.want}, {int64(1), c.want}, {int64(2), nil}}
			frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
			wantRows(t, must(frame.Where(filter.IsNull("v"))), want[2:])
			if len(c.typ.Fields) == 0 {
				wantRows(t, must(frame.Where(filter.Eq("v", c.want))), want[:2])
			}
			if diff := testfile.Diff(want, rowsOfSplits(t, frame, table.Files)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestIcebergDefaultWithinAStruct(t *testing.T) {
	a, b := fieldOfID(3, "a", int64Type), fieldOfID(4, "b", stringType)
	table := testtable.NewIceberg(schemaOf(fieldOfID(2, "s", nested(vector.KindStruct, a))))
	table.Append([][]any{{object{"a": int64(1)}}, {nil}})
	table.Schema, table.Defaults = schemaOf(fieldOfID(2, "s", nested(vector.KindStruct, a, b))), map[int32]any{4: "x"}
	table.Commit()
	frame, want := load(t, newSession(t), table.Files, scanexec.LoadOptions{}), [][]any{{object{"a": int64(1), "b": "x"}}, {nil}}
	wantRows(t, frame, want)
	wantRows(t, must(frame.Where(filter.Eq("s.b", "x"))), want[:1])
	wantRows(t, must(frame.Where(filter.IsNull("s.b"))), want[1:])
}

func TestIcebergFileWithoutFieldIDs(t *testing.T) {
	table := icebergOfIDs(fieldOfID(2, "key", stringType), fieldOfID(3, "s", nested(vector.KindStruct, fieldOfID(4, "a", int64Type))), fieldOfID(5, "added", int64Type))
	table.Spec, table.Defaults = []testtable.PartitionField{{SourceID: 2, Transform: "identity"}}, map[int32]any{2: "unused", 5: 7}
	table.Metadata = object{"properties": object{"schema.name-mapping.default": `[{"field-id":1,"names":["id","number"]},{"names":["added"]},
		{"field-id":3,"names":["t"],"fields":[{"field-id":4,"names":["b"]}]}]`}}
	want := [][]any{{int64(1), "k", object{"a": int64(2)}, int64(7)}, {int64(3), "k", nil, int64(7)}}
	replaceData(table, table.Append(want), schemaOf(field("added", int64Type), field("t", nested(vector.KindStruct, field("b", int32Type))), field("number", int32Type)),
		[][]any{{int64(-1), object{"b": int32(2)}, int32(1)}, {int64(-1), nil, int32(3)}})
	table.Commit()
	wantTableRows(t, table.Files, nil, want)

	table.DeleteEqual(testtable.Partition{}, []int32{1, 2, 4, 5}, want[:1])
	table.Commit()
	wantTableRows(t, table.Files, nil, want[1:])
}

func TestIcebergDeletesByADroppedColumnThatAFileLacks(t *testing.T) {
	table, wide := icebergOfIDs(), icebergOfIDs(fieldOfID(2, "key", stringType))
	narrow := table.Schema
	table.Append(ids(0))
	table.Commit()
	table.Schema, table.Defaults = wide.Schema, map[int32]any{2: "old"}
	table.Append([][]any{{int64(1), nil}, {int64(2), "old"}})
	table.Spec = []testtable.PartitionField{{SourceID: 2, Transform: "identity"}}
	for id, key := range []any{"gone", "kept", nil} {
		replaceData(table, table.Append([][]any{{int64(3 + id), key}}), schemaOf(vector.Field{Name: "id", Type: int64Type, ID: 1, HasID: true}), ids(int64(3+id)))
	}
	table.Commit()
	table.DeleteEqual(testtable.Partition{}, []int32{2}, [][]any{{nil, "old"}, {nil, "gone"}})
	table.Commit()
	wantTableRows(t, table.Files, nil, [][]any{{int64(1), nil}, {int64(4), "kept"}, {int64(5), nil}})
	table.Schema = narrow
	table.Commit()
	wantTableRows(t, table.Files, nil, ids(1, 4, 5))
	if diff := testfile.Diff(ids(1, 4, 5), rowsOfSplits(t, load(t, newSession(t), table.Files, scanexec.LoadOptions{}), table.Files)); diff != "" {
		t.Error(diff)
	}
}

func TestIcebergSequenceNumbersOfRewrittenFiles(t *testing.T) {
	table := icebergOfIDs()
	table.Commit()
	table.Spec = []testtable.PartitionField{{SourceID: 1, Transform: "void"}}
	table.DeleteEqual(table.PartitionOf(ids(0)[0]), []int32{1}, ids(0, 2, 4))
	table.Commit()
	table.Spec = nil
	for i := range int64(3) {
		table.Append(ids(2*i, 2*i+1)).Sequence = i + 1
	}
	table.DeletePositions(map[*testtable.Entry][]uint64{table.Entries[2]: {1}, table.Entries[3]: {1}}).Sequence = 2
	table.Commit()
	wantTableRows(t, table.Files, nil, ids(1, 2, 4, 5))
}

func TestIcebergEntriesInheritNothingFromTheOneBefore(t *testing.T) {
	table := icebergOfIDs()
	removed := table.Append(ids(9))
	removed.IsRemoved, removed.Record["key_metadata"] = true, []byte("key")
	table.Append(ids(0, 1))
	table.NoBounds = true
	a, b := table.Append(ids(2, 3)), table.Append(ids(4, 5))
	table.DeleteByVector(a, 0)
	table.DeletePositions(map[*testtable.Entry][]uint64{a: {1}, b: {0}}) // the vector replaces those of a
	table.Commit()
	wantRows(t, must(load(t, newSession(t), table.Files, scanexec.LoadOptions{}).Where(filter.Gt("id", 1))), ids(3, 5))
}

// Tools that copy a table rewrite its delete files, and keep their old sizes.
func TestIcebergFilesOfMisstatedSizes(t *testing.T) {
	for _, change := range []int{-100, 1, 2000} {
		table := icebergOfIDs()
		table.Options.RowGroupRows = 1
		table.DeletePositions(map[*testtable.Entry][]uint64{table.Append(ids(0, 1, 2, 3)): {0}})
		table.Commit()
		table.DeleteEqual(testtable.Partition{}, []int32{1}, ids(2))
		for _, e := range table.Entries {
			e.Record["file_size_in_bytes"] = e.Record["file_size_in_bytes"].(int) + change
		}
		table.Commit()
		for _, size := range []string{"100000000", "90"} {
			frame := load(t, newSession(t, "spark.sql.files.maxPartitionBytes="+size), table.Files, scanexec.LoadOptions{})
			if diff := testfile.Diff(ids(1, 3), rowsOfSplits(t, frame, table.Files)); diff != "" {
				t.Errorf("off by %d, in splits of %s: %s", change, size, diff)
			}
			wantRows(t, frame, ids(1, 3))
		}
	}
}

func TestIcebergFormat1(t *testing.T) {
	table := icebergOfIDs()
	table.Append(ids(0, 1))
	table.Metadata = object{
		"format-version": 1, "schemas": nil, "partition-specs": nil, "partition-spec": []any{},
		"schema":    json.RawMessage(`{"type":"struct","fields":[{"id":1,"name":"id","type":"long"}]}`),
		"snapshots": []object{{"snapshot-id": 1, "manifests": []string{testtable.IcebergLocation + "/metadata/manifest-2.avro"}}},
	}
	table.Commit()
	wantTableRows(t, table.Files, nil, ids(0, 1))
	table.Metadata["current-snapshot-id"] = -1
	table.Commit()
	wantTableRows(t, table.Files, nil, nil)
}

func TestIcebergRefusesAFileThatLacksAPartitionOfBytes(t *testing.T) {
	table := icebergOfIDs(fieldOfID(2, "key", vector.Type{Kind: vector.KindBinary}))
	table.Spec = []testtable.PartitionField{{SourceID: 2, Transform: "identity"}}
	replaceData(table, table.Append([][]any{{int64(0), []byte{0xff}}}), schemaOf(vector.Field{Name: "id", Type: int64Type, ID: 1, HasID: true}), ids(0))
	table.Commit()
	frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
	for _, err := range frame.Batches(t.Context()) {
		if !errors.Is(err, reader.ErrUnsupported) || !strings.Contains(err.Error(), `lacks the field "key"`) {
			t.Errorf("got %v", err)
		}
		return
	}
	t.Error("got no row and no error")
}
