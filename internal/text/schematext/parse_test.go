package schematext

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// accepted maps text to its schema as that prints, with " | " for each new line.
var accepted = map[string]string{
	"id: int64 not null\ntags: list<string>\n":          "id: int64 not null | tags: list<string>",
	"id:int64,x:FLOAT32 Not  Null,":                     "id: int64 | x: float32 not null",
	"id BIGINT, s STRUCT<a: INT>, t TIMESTAMP_NTZ":      "id: int64 | s: struct<a: int32> | t: timestamp(us)",
	"s struct<a int, b array<struct<c:long>>> NOT NULL": "s: struct<a: int32, b: list<struct<c: int64>>> not null",
	"a TINYINT, b SHORT, c REAL, d DOUBLE, e BOOLEAN":   "a: int8 | b: int16 | c: float32 | d: float64 | e: bool",
	"a DECIMAL, b numeric(5), c DEC (15, 2)":            "a: decimal(10,0) | b: decimal(5,0) | c: decimal(15,2)",
	"a VARCHAR(20), b char(1), c VOID":                  "a: string | b: string | c: int32(null)",
	"m MAP<STRING, ARRAY<INT NOT NULL>>":                "m: map<string, list<int32 not null>>",
	"a timestamp, b timestamp(9), c timestamp_ntz(3)":   "a: timestamp(us, UTC) | b: timestamp(ns, UTC) | c: timestamp(ms)",
	"a timestamp(MS), b timestamp_ltz(ns), c time":      "a: timestamp(ms) | b: timestamp(ns, UTC) | c: time(us)",
	"a timestamp(us, +05:30), b: timestamp(ns, utc)":    "a: timestamp(us, +05:30) | b: timestamp(ns, UTC)",
	"g GEOMETRY(EPSG:4326), h geography":                "g: geometry(EPSG:4326) | h: geography(OGC:CRS84, spherical)",

	"\ufeffid:\u00a0int64\r\n\r\nfirst\u00a0name\u200b : string\r\n": "id: int64 | first name: string",
	"s STRUCT<\n  a: INT,\n  b: MAP<\n STRING,\n INT\n>\n>\n, n INT": "s: struct<a: int32, b: map<string, int32>> | n: int32",
	"order date: date, start time (s): int, age<18: bool":            "order date: date | start time (s): int32 | \"age<18\": bool",
	"`a b` INT, `c``d`: INT, \"e\"\"f\" INT, \"g\\th\": INT":         "a b: int32 | c`d: int32 | \"e\\\"f\": int32 | \"g\\th\": int32",
	`a INT COMMENT 'b: it\'s, c', d INT comment "e" NOT NULL`:        "a: int32 | d: int32 not null",
	"a: int\ncomment: string\nnot null: bool\ndate date":             "a: int32 | comment: string | not null: bool | date: date",

	"(\r\n  id BIGINT NULL, -- key: int\r\n  s DECIMAL(5,2) /* a: b */ NOT NULL\r\n);\r\n": "id: int64 | s: decimal(5,2) not null",
	"-- note: string\nid BIGINT -- type: string\rn INT-- it's: int\vb bool;":               "id: int64 | n: int32 | b: bool",
	"(id BIGINT)": "id: int64",
	"(x) y: decimal(5,2), struct: int, a--b: int": `"(x) y": decimal(5,2) | struct: int32 | "a--b": int32`,
	"STRUCT<id: BIGINT, s: STRING>":               "id: int64 | s: string",
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		schema, err := Parse(text)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := strings.ReplaceAll(schema.String(), "\n", " | "); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

var refused = map[string]string{
	"":                           `position 1: expected a column, as in "id: int64", but the text ends`,
	"id":                         "position 3: expected a type, but the text ends",
	"id, name: string":           "position 3: expected a type",
	"a: int46, b: string":        `position 4: there is no type "int46"; did you mean "int16"?`,
	"é bigitn, b: string":        `position 3: there is no type "bigitn"; did you mean "bigint"?`,
	"a: int64 b: string":         `position 10: expected a comma or a new line, not "b: string"`,
	"a: int\r\nb: list<int\r\n":  `line 3, position 1: expected ">", but the text ends`,
	"a: int\nb:\nc: int":         "line 2, position 3: expected a type",
	"a: int,, b: int":            "position 8: expected a name",
	"a: int>":                    "position 7: expected a column",
	"a: decimal(77,0)":           "position 4: a decimal takes a precision from 1 to 76",
	"a: decimal(2,3)":            "a decimal takes",
	"a: timestamp(s)":            "a timestamp takes a unit",
	"a: timestamp_ntz(us, UTC)":  "only timestamp takes a zone",
	"a: duration(us, UTC)":       "a duration takes a unit",
	"a: int(11)":                 "int does not take these arguments",
	"a: fixed_binary":            "fixed_binary takes a number of bytes",
	"a: list<int, 0>":            "position 14: expected the size of the list",
	"a: map<int>":                `position 11: expected ","`,
	"`a: int":                    "position 1: the ` is never closed",
	"“a”: int":                   "position 1: unexpected “",
	"a INT COMMENT b":            "position 15: expected a comment in quotes",
	"a INTERVAL DAY TO SECOND":   "position 12: expected a comma or a new line",
	"a: geography(OGC:CRS84, x)": "the edges of a geography",

	"# note: string\nid int":                `line 1, position 1: unexpected "#"`,
	"// note: string\nid int":               `unexpected "//"`,
	"/* note: string":                       `unexpected "/*"`,
	"- id: int64":                           `unexpected "-"`,
	"•\tid: int64":                          `unexpected "•"`,
	"id BIGINT # type: string":              "position 11: expected a comma",
	"caf\xe9: int":                          "position 4: unexpected byte 0xe9: the text must be UTF-8",
	"\xff\xfeid: int":                       "must be UTF-8",
	"a int; b int":                          "position 8: expected a column",
	"(a int":                                `expected ")"`,
	`{"type":"struct"}`:                     "give only the names and types",
	"root\n |-- id: long (nullable = true)": "give only the names and types",
	"CREATE TABLE t (id BIGINT)":            "give only the names and types",

	"a:" + strings.Repeat("list<", 100_000): "deeper than the limit of 1000",
}

func TestMistakes(t *testing.T) {
	for text, want := range refused {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

var (
	oddNames = []string{"first name", "größe", "", "tab\t", `say "hi"`, "a.b", "not null", "int", "x>1", "no\u00a0break", "\ufeffid", "\xff",
		"last, first", "geo:lat", "a struct<b", " x", "x ", "`x`", "'x'", ">1", "“x”", "start time (s)",
		"--x", "a -- b", "a /* b", "# of items", "a date # b", "- x", "(x", ")", ";", "http://x", "struct"}
	oddTypes = []vector.Type{
		{Kind: vector.KindVariant},
		{Kind: vector.KindDuration, Unit: time.Second},
		{Kind: vector.KindDuration, Unit: time.Nanosecond},
		{Kind: vector.KindInt32, Content: vector.ContentNull},
		{Kind: vector.KindString, Categorical: true},
		{Kind: vector.KindInt64, Categorical: true, Ordered: true},
		{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true, HasNanos: true},
		{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true, Zone: "America/New_York"},
		{Kind: vector.KindBinary, Content: vector.ContentGeometry, CRS: `{"id": {"code": 4326}, "name": "(x)"}`},
		{Kind: vector.KindBinary, Content: vector.ContentGeography, CRS: "srid:4326", Edges: "karney"},
	}
)

// vary gives some fields the names and types that testfile does not draw.
func vary(rng *rand.Rand, fields []vector.Field, named bool) {
	for i := range fields {
		t := &fields[i].Type
		if named && rng.IntN(2) == 0 {
			fields[i].Name = oddNames[rng.IntN(len(oddNames))]
		}
		if t.Fields == nil && rng.IntN(3) == 0 {
			*t = oddTypes[rng.IntN(len(oddTypes))]
		}
		if t.Kind == vector.KindList {
			t.Size = rng.IntN(3)
		}
		vary(rng, t.Fields, t.Kind == vector.KindStruct)
	}
}

func TestPrintedSchemasParseBack(t *testing.T) {
	for seed := range testfile.Seeds(1000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		want := testfile.RandomSchema(rng)
		vary(rng, want.Fields, true)
		for _, separator := range []string{"\n", ", ", ",\r\n"} {
			text := strings.ReplaceAll(want.String(), "\n", separator)
			got, err := Parse(text)
			if err != nil {
				t.Fatalf("%s\n%v", text, err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatalf("%s\n%s", text, diff)
			}
		}
	}
}

// FuzzParse checks that a vector can have each type that parses.
func FuzzParse(f *testing.F) {
	for _, cases := range []map[string]string{accepted, refused} {
		for text := range cases {
			f.Add(text[:min(len(text), 100)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		schema, err := Parse(text)
		if err != nil {
			if !strings.Contains(err.Error(), "position ") {
				t.Fatalf("the error has no position: %v", err)
			}
			return
		}
		if _, err := vector.NewBuilder(schema); err != nil && !strings.Contains(err.Error(), "limit") {
			t.Fatal(err)
		}
	})
}
