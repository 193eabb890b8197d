package main

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

const ordersSchema = `id: int64 not null
customer: string not null
day: date not null
price: decimal(15,2) not null
quantity: int32
tags: list<string>
address: struct<city: string, country: string>
`

func wantNarrow(t *testing.T, text string) {
	t.Helper()
	for _, line := range linesOf(text) {
		if utf8.RuneCountInString(line) > 80 || strings.ContainsFunc(line, unicode.IsControl) || !utf8.ValidString(line) {
			t.Errorf("unfit for a terminal: %q", line)
		}
	}
}

func TestSchema(t *testing.T) {
	if got := succeed(t, "schema", orders); got != ordersSchema {
		t.Errorf("got\n%s", got)
	}
	other := tempFile(t, numbers(testfile.Options{}))
	if got := succeed(t, "schema", other, other); got != "root\n |-- n: integer (nullable = true)\n" {
		t.Errorf("got\n%s", got)
	}
	if got := succeed(t, "schema", "--format=text", "--merge-schema", "--columns=n,id", orders, other); got != "n: int32\nid: int64\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestMeta(t *testing.T) {
	wantAll(t, succeed(t, "meta", orders),
		"rows            12\nrow groups      1\n",
		"1018 of them in the footer\n",
		"created by      parquet-cpp-arrow version 25.0.0\n",
		"row group 0: 12 rows from row 0\n  id\n",
		"  price\n    type        decimal(15,2), stored as FIXED_LEN_BYTE_ARRAY\n    codec       SNAPPY\n",
		"    min         3.80\n    max         1250.00\n",
		"    min         \"2024-01-09\"\n    max         \"2024-02-21\"\n",
		"    values      12, 1 of them null\n    min         1\n    max         48\n",
		"  address.city\n",
	)
	bare := succeed(t, "meta", tempFile(t, numbers(testfile.Options{})))
	wantAll(t, bare, "row group 1: 2 rows from row 2\n", "    values      2\n")
	if strings.Contains(bare, " min ") || strings.Contains(bare, "indexes") {
		t.Errorf("statistics or indexes that the file lacks:\n%s", bare)
	}
}

func TestMetaOfTestdataFitsATerminal(t *testing.T) {
	for _, path := range glob(t, testdata, "*.parquet") {
		wantNarrow(t, succeed(t, "meta", path))
	}
}

func TestMetaEscapesAndShortensText(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "a\x1bb", Type: vector.Type{Kind: vector.KindString}}}}
	got := succeed(t, "meta", tempFile(t, testfile.Write(schema, [][]any{{"\a"}, {strings.Repeat("é", 100)}}, testfile.Options{
		Default:   testfile.ColumnOptions{Statistics: true, PageIndex: true, BloomFilter: true},
		CreatedBy: strings.Repeat("word ", 20) + strings.Repeat("\r", 50),
		Metadata:  map[string]string{"two\nlines": "\x1b[2J\xff", "long": strings.Repeat("x", 5000)},
	})))
	wantNarrow(t, got)
	wantAll(t, got,
		`  two\nlines`+"\n"+`    \x1b[2J\xff`+"\n", "xxx... (5000 bytes)\n", "`a\\x1bb`\n",
		`min         "\u0007"`, "ééé... (200 bytes)\n", "page index, Bloom filter",
	)
}

func TestRawMetaOfAFileThatTheReaderRefuses(t *testing.T) {
	path := tempFile(t, numbers(testfile.Options{BendFooter: func(footer testfile.Struct) {
		footer[2] = nil // the schema
		footer[99] = "from the future"
	}}))
	fail(t, "meta", path)
	wantAll(t, succeed(t, "meta", "--raw", path), "3 num_rows: i64 4\n", `99: binary "from the future"`)
}

// The bounds are those of the points in testdata/newer.py.
func TestGeospatialTypes(t *testing.T) {
	path := testdata + "/pyarrow_geospatial.parquet"
	wantAll(t, succeed(t, "schema", path), "place: geometry(OGC:CRS84)", "peak: geometry(EPSG:3857)", "route: geography(OGC:CRS84, spherical)")
	wantAll(t, succeed(t, "schema", "--json", path), `"crs": "EPSG:3857"`, `"edges": "spherical"`)
	wantAll(t, succeed(t, "meta", path), "bounding x  -3 to 2", "bounding y  0 to 10", "bounding z  100.5 to 105.5", "WKB types   1001")
	wantAll(t, strings.Join(strings.Fields(succeed(t, "meta", "--json", path)), ""), `"bounding_box":{"x":[-3,2],"y":[0,10]},"geometry_types":[1]`)
}
