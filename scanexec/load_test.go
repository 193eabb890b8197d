package scanexec_test

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"maps"
	"math"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A memory is a relation of the ids 1 to 4, in two partitions. It records how it was made.
type memory struct {
	madeBy  *string
	options *options
	err     error
}

func (m memory) made(by string, request scanexec.Request) (scanexec.Relation, error) {
	*m.madeBy, *m.options = by, request.Options
	return m, m.err
}

func (memory) Schema() *vector.Schema { return idSchema }

func (memory) NewScan(context.Context, scanexec.Query) (scanexec.Scan, error) {
	return scanexec.Scan{Schema: idSchema, Partitions: 2, Batches: func(_ context.Context, partition int) iter.Seq2[*vector.Batch, error] {
		return func(yield func(*vector.Batch, error) bool) {
			b := must(vector.NewBuilder(idSchema))
			if yield(b.Batch(), nil) { // an empty one
				err := errors.Join(b.Append(int64(2*partition+1)), b.Append(int64(2*partition+2)))
				yield(b.Batch(), err)
			}
		}
	}}, nil
}

// Each of these is a V1 source too, so that a wrong fallback shows.
type (
	neither struct{ memory }
	knows   struct{ neither }
	told    struct{ neither }
	both    struct{ told }
)

func (s neither) CreateRelation(_ context.Context, _ *vector.Schema, r scanexec.Request) (scanexec.Relation, error) {
	return s.made("V1", r)
}

func (s knows) Read(_ context.Context, r scanexec.Request) (scanexec.Relation, error) {
	return s.made("Read", r)
}

func (s told) ReadWithSchema(_ context.Context, _ *vector.Schema, r scanexec.Request) (scanexec.Relation, error) {
	return s.made("ReadWithSchema", r)
}

func (s both) Read(_ context.Context, r scanexec.Request) (scanexec.Relation, error) {
	return s.made("Read", r)
}

func sessionWithSources(t *testing.T, err error, settings ...string) (*scanexec.Session, memory) {
	s, m := newSession(t, settings...), memory{new(string), new(options), err}
	v1 := neither{m}
	for name, source := range map[string]scanexec.Source{"neither": v1, "Knows": knows{v1}, "told": told{v1}, "both": both{told{v1}}} {
		if err := s.Register(name, source); err != nil {
			t.Fatal(err)
		}
	}
	return s, m
}

func TestEveryCellOfTheLoadTable(t *testing.T) {
	same, other := schemaOf(field("id", int64Type)), schemaOf(field("id", int32Type))
	for _, c := range []struct {
		format         string
		schema         *vector.Schema
		madeBy, refuse string
	}{
		{"knows", nil, "Read", ""},
		{"KNOWS", same, "Read", ""},
		{"knows", other, "Read", "knows does not allow user-specified schemas"},
		{"told", nil, "", "a schema needs to be specified when using told"},
		{"told", same, "ReadWithSchema", ""},
		{"both", nil, "Read", ""},
		{"both", same, "ReadWithSchema", ""},
		{"neither", nil, "V1", ""},
		{"neither", same, "V1", ""},
	} {
		s, m := sessionWithSources(t, nil)
		frame, err := s.Load(t.Context(), scanexec.LoadOptions{Format: c.format, Schema: c.schema})
		if *m.madeBy != c.madeBy {
			t.Errorf("%s with schema %v was made by %q, want %q", c.format, c.schema, *m.madeBy, c.madeBy)
		}
		if c.refuse != "" {
			wantError(t, err, c.refuse)
			continue
		}
		wantRows(t, where(must(frame, err), "id > 1"), ids(2, 3, 4))
		if size := must(frame.SizeInBytes(t.Context())); size != math.MaxInt64 {
			t.Errorf("a source with no size has %d bytes", size)
		}
	}
}

func TestErrorOfAV2SourceIsFinal(t *testing.T) {
	errMine := errors.New("mine")
	s, m := sessionWithSources(t, errMine)
	if _, err := s.Load(t.Context(), scanexec.LoadOptions{Format: "knows"}); !errors.Is(err, errMine) || *m.madeBy != "Read" {
		t.Errorf("got %v from %s", err, *m.madeBy)
	}
}

func TestSettingsOverrideTheOptionsOfV2Sources(t *testing.T) {
	s, m := sessionWithSources(t, nil, "spark.datasource.knows.Mode=set", "spark.datasource.both.extra=1", "spark.datasource.neither.mode=set")
	for format, want := range map[string]options{"knows": {"mode": "set"}, "both": {"mode": "given", "extra": "1"}, "neither": {"mode": "given"}} {
		must(s.Load(t.Context(), scanexec.LoadOptions{Format: format, Options: options{"MODE": "given"}}))
		if !maps.Equal(*m.options, want) {
			t.Errorf("%s got the options %v, want %v", format, *m.options, want)
		}
	}
}

func TestBadLoads(t *testing.T) {
	files := shops()
	files["u/a.parquet"], files["u/b.parquet"] = parquet(idSchema, ids(1)...), parquet(schemaOf(field("id", stringType)), []any{"a"})
	files["empty/_SUCCESS"], files["twice/a"] = &fstest.MapFile{}, parquet(schemaOf(field("x", int32Type), field("x", int32Type)))
	s := scanexec.NewSession()
	for _, c := range []struct {
		path string
		opts scanexec.LoadOptions
		want []string
	}{
		{"t", scanexec.LoadOptions{Format: "orc"}, []string{`unknown format "orc"`, "parquet, text, unsaferow"}},
		{"t", scanexec.LoadOptions{Format: "unsaferow"}, []string{"a schema needs to be specified"}},
		{"t", scanexec.LoadOptions{Format: "text", Schema: idSchema}, []string{"text does not allow"}},
		{"t", scanexec.LoadOptions{Schema: schemaOf(field("x", vector.Type{}))}, []string{`"x"`, "not a valid type"}},
		{"t", scanexec.LoadOptions{Options: options{"mergSchema": "true"}}, []string{`unknown option "mergschema"`, "mergeSchema"}},
		{"t", scanexec.LoadOptions{Options: options{"mergeSchema": "yes"}}, []string{"true or false"}},
		{"t", scanexec.LoadOptions{Options: options{"path": "u"}}, []string{"both a path option"}},
		{"nope*", scanexec.LoadOptions{}, []string{"nope*"}},
		{"empty", scanexec.LoadOptions{}, []string{"cannot infer a schema", "empty"}},
		{"twice", scanexec.LoadOptions{}, []string{`"x" appears twice`}},
		{"u", scanexec.LoadOptions{Options: options{"mergeSchema": "true"}}, []string{"u/a.parquet", "u/b.parquet", "id", "string", "int64", "give a schema"}},
	} {
		c.opts.FS = storage.FromFS(files)
		wantError(t, failure(s.Load(t.Context(), c.opts, c.path)), c.want...)
	}
	wantError(t, s.Register("x", 5), "implements none")
	wantError(t, s.Set("spark.sql.typo", "1"), "unknown setting")
	wantError(t, s.Set("spark.sql.files.maxPartitionBytes", "-1"), "whole number")
	newSession(t, "SPARK.sql.codegen.maxFields=5")
	if s.Setting("spark.sql.codegen.maxFields") != "100" {
		t.Error("sessions share their settings")
	}
}

func TestSizeOfFiles(t *testing.T) {
	files, total := shops(), 0
	for _, file := range files {
		total += len(file.Data)
	}
	frame := where(load(t, newSession(t, "spark.sql.sources.fileCompressionFactor=2"), files, scanexec.LoadOptions{}), "k = 1")
	if size := must(frame.SizeInBytes(t.Context())); size != int64(2*total) {
		t.Errorf("got %d, want twice %d", size, total)
	}
}

func TestTextSource(t *testing.T) {
	long := strings.Repeat("x", 64<<10-1) // its CR LF straddles the first read
	frame := load(t, scanexec.NewSession(), fstest.MapFS{
		"t/a": {Data: []byte("\ufeffone\r\n\ntwo\rthree\xff")},
		"t/b": {Data: []byte(long + "\r\n" + strings.Repeat("\n", 5000))},
	}, scanexec.LoadOptions{Format: "text"})
	wantRows(t, must(frame.Limit(6)), [][]any{{"one"}, {""}, {"two"}, {"three\xff"}, {long}, {""}})
	if n := must(where(frame, "value = ''").Count(t.Context())); n != 5001 {
		t.Errorf("got %d empty lines", n)
	}
}

func unsafeRowFiles(t *testing.T, frame *scanexec.Frame) fstest.MapFS {
	var stream bytes.Buffer
	w := rowconv.NewWriter(&stream)
	for row, err := range frame.UnsafeRows(t.Context()) {
		if err := errors.Join(err, w.Write(row), w.Flush()); err != nil {
			t.Fatal(err)
		}
	}
	return fstest.MapFS{"t/rows": {Data: stream.Bytes()}}
}

func TestUnsafeRowSource(t *testing.T) {
	s := scanexec.NewSession()
	original := load(t, s, shops(), scanexec.LoadOptions{})
	files := unsafeRowFiles(t, original)
	opts := scanexec.LoadOptions{Format: "unsaferow", Schema: original.Schema()}
	frame := load(t, s, files, opts)
	wantRows(t, frame, must(collect(original.Batches(t.Context()))))
	wantRows(t, must(where(frame, "home.city = 'Bern'").Select("id")), ids(1, 4, 6))
	wantRows(t, must(must(must(frame.Offset(1)).Limit(2)).Select("id")), ids(2, 3))

	if plan := must(frame.PlanRows(t.Context())); shape(plan) != "BatchScan" {
		t.Errorf("rows do not pass through:\n%v", plan)
	}
	files["t/rows"].Data[4+8+8+4] = 0xf8 // the offset of the first row's struct
	wantError(t, failure(load(t, s, files, opts).Count(t.Context())), "t/rows")
}
