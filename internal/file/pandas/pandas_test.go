package pandas_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/file/pandas"
)

func level(name string, start, stop, step any) string {
	return fmt.Sprintf(`{"kind": "range", "name": %s, "start": %v, "stop": %v, "step": %v}`, name, start, stop, step)
}

func described(levels ...string) string {
	return `{"index_columns": [` + strings.Join(levels, ", ") + `], "columns": []}`
}

var id = level(`"id"`, 0, 3, 1)

// Each case is for a file of three rows.
var cases = map[string][]pandas.RangeIndex{
	described(id):                            {{"id", 0, 1}},
	described(level(`"id"`, 100, 105, 2)):    {{"id", 100, 2}},
	described(level(`"id"`, 5, -4, -3)):      {{"id", 5, -3}},
	described(level(`"\u00e9"`, 0, 3, 1)):    {{"é", 0, 1}},
	described(level(`0`, 0, 3, 1)):           {{"0", 0, 1}},
	described(level(`1.5`, 0, 3, 1)):         {{"1.5", 0, 1}},
	described(level(`true`, 0, 3, 1)):        {{"True", 0, 1}},
	described(level(`["a", 1]`, 0, 3, 1)):    {{"('a', '1')", 0, 1}},
	described(`"stored"`, id):                {{"id", 0, 1}},
	described(id, level(`"other"`, 1, 4, 1)): {{"id", 0, 1}, {"other", 1, 1}},

	described(level(`"id"`, int64(math.MinInt64), int64(math.MaxInt64), int64(math.MaxInt64))): {{"id", math.MinInt64, math.MaxInt64}},

	`{"columns": [{"name": "index_columns"}], "index_columns": [` + id + `]}`: {{"id", 0, 1}},
	`{"attributes": {"index_columns": []}, "index_columns": [` + id + `]}`:    {{"id", 0, 1}},
	`{ "index_columns" : [` + id + `] }`:                                      {{"id", 0, 1}},
	`{"attributes": {"index_columns": [` + id + `]}, "index_columns": []}`:    nil,

	described(level(`"a\"]}:,\\\/\n\ud83d\ude00é"`, 0, 3, 1)): {{"a\"]}:,\\/\n😀é", 0, 1}},

	described(level(`null`, 0, 3, 1)):                      nil,
	described(level(`{}`, 0, 3, 1)):                        nil,
	described(level(`"id"`, 0, 4, 1)):                      nil,
	described(level(`"id"`, 0, 3, 0)):                      nil,
	described(level(`"id"`, 0, 3, -1)):                     nil,
	described(level(`"id"`, "null", 3, 1)):                 nil,
	described(level(`"id"`, 0.5, 3, 1)):                    nil,
	described(level(`"id"`, "9223372036854775808", 3, 1)):  nil,
	described(strings.Replace(id, "range", "interval", 1)): nil,
	strings.TrimSuffix(described(id), "}"):                 nil,
	"":                                                     nil,
}

func TestRangeIndexes(t *testing.T) {
	for description, want := range cases {
		if got := pandas.RangeIndexes(description, 3); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", description, got, want)
		}
	}
}

func FuzzRangeIndexes(f *testing.F) {
	for description := range cases {
		f.Add(description, int64(3))
	}
	f.Fuzz(func(t *testing.T, description string, numRows int64) {
		if numRows <= 0 {
			return
		}
		for _, index := range pandas.RangeIndexes(description, numRows) {
			last := new(big.Int).Mul(big.NewInt(numRows-1), big.NewInt(index.Step))
			last.Add(last, big.NewInt(index.Start))
			if index.Name == "" || last.Cmp(big.NewInt(index.At(numRows-1))) != 0 {
				t.Errorf("%+v ends with %d, want a name and %v", index, index.At(numRows-1), last)
			}
		}
	})
}

func BenchmarkWideDescription(b *testing.B) {
	columns := strings.Repeat(`{"name": "v", "field_name": "v", "pandas_type": "int64", "numpy_type": "int64", "metadata": null}, `, 10_000)
	for name, description := range map[string]string{
		"pyarrow":     `{"index_columns": [` + id + `], "columns": [` + columns + `{}]}`,
		"sorted keys": `{"columns": [` + columns + `{}], "index_columns": [` + level("null", 0, 3, 1) + `]}`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pandas.RangeIndexes(description, 3)
			}
		})
	}
}
