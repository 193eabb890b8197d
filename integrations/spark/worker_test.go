package spark

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func schemaOf(name string, kind vector.Kind) *vector.Schema {
	return &vector.Schema{Fields: []vector.Field{{Name: name, Type: vector.Type{Kind: kind}}}}
}

// twoPartitions has the uint8 n from 0 to 3, in two partitions.
func twoPartitions(t *testing.T) string {
	root := t.TempDir()
	for i, value := range []string{"2024-01-01 00%3A00%3A00", "2024-01-02 00%3A00%3A00"} {
		folder := filepath.Join(root, "at="+value)
		file := testfile.Write(schemaOf("n", vector.KindUint8), [][]any{{uint8(2 * i)}, {uint8(2*i + 1)}}, testfile.Options{})
		check(t, errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "a.parquet"), file, 0o644)))
	}
	return root
}

func ask(t *testing.T, w Worker, fields object) (*bytes.Buffer, error) {
	line, err := json.Marshal(fields)
	check(t, err)
	r, err := readRequest(bufio.NewReader(bytes.NewReader(append(line, '\n'))))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	return &out, w.answer(t.Context(), r, &out)
}

// indexOf stands in for Spark's file index, which cluster_test.py tests. It knows one partition column, at.
func indexOf(found *fileListing) object {
	keys, partitions := noColumns, []object{}
	for _, file := range found.Files {
		var values []*string
		if pair, ok := listing.ParsePair(path.Base(path.Dir(file.Path))); ok && pair.Key == "at" {
			timestamp, _ := sparktext.ParseJSONType("timestamp")
			keys, values = &vector.Schema{Fields: []vector.Field{{Name: "at", Type: timestamp}}}, []*string{pair.Value}
		}
		partitions = append(partitions, object{"values": values, "files": []listedFile{file}})
	}
	return object{"partitionSchema": sparkSchema{keys}, "schemaFiles": slices.Concat(found.Files, found.Summaries), "partitions": partitions}
}

// describe acts as the connector does at a load, and adds the index, if any, to fields.
func describe(t *testing.T, w Worker, fields object) (answer description, err error) {
	fields["do"] = "describe"
	out, err := ask(t, w, fields)
	if err != nil {
		return answer, err
	}
	check(t, json.Unmarshal(out.Bytes(), &answer))
	if answer.Listing == nil {
		return answer, nil
	}
	fields["index"] = indexOf(answer.Listing)
	return describe(t, w, fields)
}

// query acts as the connector with one split, and returns each record's first column with its type.
func query(t *testing.T, w Worker, root string, pushed object, beforeScan func()) (columns []string, err error) {
	err = eachRecord(t, w, root, pushed, beforeScan, func(record arrow.RecordBatch) {
		if record.NumRows() > 0 {
			columns = append(columns, fmt.Sprint(record.Schema().Field(0).Type, record.Column(0)))
		}
	})
	return columns, err
}

func eachRecord(t *testing.T, w Worker, root string, pushed object, beforeScan func(), use func(arrow.RecordBatch)) error {
	pushed["paths"], pushed["isUTC"] = []string{root}, true
	pushed["settings"] = object{"spark.sql.files.maxPartitionBytes": "10", "spark.sql.files.other": "x"}
	described, err := describe(t, w, pushed)
	if err != nil {
		return err
	}
	pushed["do"], pushed["schema"] = "plan", described.Schema
	out, err := ask(t, w, pushed)
	if err != nil {
		return err
	}
	var head map[string]json.RawMessage
	lines := json.NewDecoder(out)
	check(t, lines.Decode(&head))
	var pieces []json.RawMessage
	for lines.More() {
		pieces = append(pieces, nil)
		check(t, lines.Decode(&pieces[len(pieces)-1]))
	}
	beforeScan()
	stream, err := ask(t, w, object{"do": "scan", "schema": head["schema"], "common": head["common"], "pieces": pieces, "threads": pushed["threads"]})
	if err != nil {
		return err
	}
	records, err := ipc.NewReader(stream)
	check(t, err)
	for records.Next() {
		use(records.RecordBatch())
	}
	return records.Err()
}

func wantColumns(t *testing.T, w Worker, pushed object, want string) {
	t.Helper()
	got, err := query(t, w, "file:"+twoPartitions(t), pushed, func() {})
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %q", err, text)
	}
}

func TestPushdownInSparksTypes(t *testing.T) {
	wantColumns(t, Worker{}, object{}, "int16 [0 1], int16 [2 3]")
	wantColumns(t, Worker{}, object{"filter": filter.Ge("n", 1), "limit": 2}, "int16 [1], int16 [2]")
	required := json.RawMessage(`{"type":"struct","fields":[{"name":"at","type":"timestamp"}]}`)
	wantColumns(t, Worker{}, object{"filter": filter.Eq("n", 3), "required": required}, "timestamp[us, tz=UTC] [1704153600000000]")
}

func TestObjectStores(t *testing.T) {
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	testserver.UseAsGCS(t, server.URL)
	testserver.UseAsAzure(t, server.URL)
	server.Put("/test/t/(é) a.parquet", testfile.Write(schemaOf("n", vector.KindInt64), [][]any{{int64(7)}}, testfile.Options{}))
	filePath := json.RawMessage(`{"type":"struct","fields":[{"name":"_metadata","type":{"type":"struct","fields":[{"name":"file_path","type":"string"}]}}]}`)
	for _, root := range []string{"s3a://test/t", "gs://test/t", "abfss://test@account.dfs.core.windows.net/t"} {
		wantQuery(t, Worker{}, root, object{}, "int64 [7]")
		wantQuery(t, Worker{}, root, object{"required": filePath}, `struct<file_path: utf8 nullable> {["`+root+`/(é)%20a.parquet"]}`)
	}
}

func TestRemotePiecesKeepTheirOrder(t *testing.T) {
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	var want []string
	for i := range int64(20) {
		server.Put(fmt.Sprintf("/bucket/t/%02d.parquet", i), testfile.Write(schemaOf("n", vector.KindInt64), [][]any{{i}}, testfile.Options{}))
		want = append(want, fmt.Sprintf("int64 [%d]", i))
	}
	for n, pushed := range map[int]object{20: {}, 3: {"limit": 3}} {
		got, err := query(t, Worker{}, "s3a://bucket/t", pushed, func() {})
		if err != nil || strings.Join(got, ", ") != strings.Join(want[:n], ", ") {
			t.Errorf("got %q, %v; want %d rows", got, err, n)
		}
	}
}

// counter emits the rows of its split as a uint32, and drops every error.
func counter(output *vector.Schema) Worker {
	transform := func(_ context.Context, batches iter.Seq[*vector.Batch], emit func(*vector.Batch) error) error {
		var n uint32
		for batch := range batches {
			n += uint32(batch.NumRows())
		}
		rows, _ := vector.NewBuilder(schemaOf("count", vector.KindUint32))
		_, _, _ = emit(rows.Batch()), rows.Append(n), emit(rows.Batch())
		return nil
	}
	return Worker{Columns: []string{}, Filter: filter.Ne("n", 1), Transform: transform, Output: output}
}

func TestNothingIsPushedThroughAFunction(t *testing.T) {
	wantColumns(t, counter(schemaOf("count", vector.KindUint32)), object{"filter": filter.Eq("n", 3), "limit": 0}, "int64 [3]")
}

func TestAFunctionCannotHideAFailure(t *testing.T) {
	root := twoPartitions(t)
	_, err := query(t, counter(schemaOf("other", vector.KindUint32)), root, object{}, func() {})
	wantError(t, err, "but its Output is [other: uint32 not null]")
	_, err = query(t, counter(schemaOf("count", vector.KindUint32)), root, object{}, func() {
		check(t, os.RemoveAll(filepath.Join(root, "at=2024-01-02 00%3A00%3A00")))
	})
	wantError(t, err, "2024-01-02")
}

func TestRefusalsAtLoad(t *testing.T) {
	paths := []string{twoPartitions(t)}
	typed := func(name string) json.RawMessage {
		return json.RawMessage(`{"type":"struct","fields":[{"name":"n","type":` + name + `}]}`)
	}
	for want, c := range map[string]struct {
		worker Worker
		fields object
	}{
		`"hdfs" is unsupported`:      {Worker{}, object{"paths": []string{"hdfs://name/t"}}},
		"all local, or all in one":   {Worker{}, object{"paths": append(paths, "s3a://b/t")}},
		`unknown option "mergschema`: {Worker{}, object{"paths": paths, "options": object{"mergSchema": "true"}}},
		"interval day is unsupp":     {Worker{}, object{"paths": paths, "schema": typed(`"interval day"`)}},
		"udt is unsupported":         {Worker{}, object{"paths": paths, "schema": typed(`{"type":"udt"}`)}},
		"has its own schema":         {counter(noColumns), object{"paths": paths, "schema": typed(`"long"`)}},
		"no type for uuid":           {counter(schemaOf("id", vector.KindUUID)), object{"paths": paths, "isUTC": true}},
		"both Transform and Output":  {counter(nil), object{"paths": paths}},
	} {
		_, err := describe(t, c.worker, c.fields)
		wantError(t, err, want)
	}
}

func TestTheConnectorKnowsTheGreeting(t *testing.T) {
	source, err := os.ReadFile("java/io/github/parqvec/spark/WorkerProcess.java")
	if err != nil || !bytes.Contains(source, []byte(`"`+greeting+`"`)) {
		t.Errorf("the connector does not expect %q: %v", greeting, err)
	}
}
