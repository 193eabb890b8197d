package sparktext

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func batchOf(t testing.TB, s *vector.Schema, rows ...[]any) *vector.Batch {
	t.Helper()
	builder, err := vector.NewBuilder(s)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if err := builder.Append(row...); err != nil {
			t.Fatal(err)
		}
	}
	return builder.Batch()
}

var errBatch = errors.New("the batch failed")

// yieldAll fails at a nil batch.
func yieldAll(batches ...*vector.Batch) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for _, batch := range batches {
			var err error
			if batch == nil {
				err = errBatch
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func show(t *testing.T, s *vector.Schema, rows iter.Seq2[*vector.Batch, error], n, truncate int) string {
	t.Helper()
	var out strings.Builder
	if err := Show(&out, s, rows, n, truncate); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestShowAlignsAndCuts(t *testing.T) {
	s := schemaOf(field("i", intType), field("long\theader", stringType), field("s", stringType))
	rows := yieldAll(batchOf(t, s, []any{int32(1), "123456", "é中😀"}, []any{int32(-20), "1234567", nil}))
	expect(t, show(t, s, rows, 20, 6), `+---+------------+-----+
|  i|long\theader|    s|
+---+------------+-----+
|  1|      123456|é中😀|
|-20|      123...| NULL|
+---+------------+-----+
`)
	expect(t, show(t, s, rows, 20, 0), `+---+------------+-----+
|i  |long\theader|s    |
+---+------------+-----+
|1  |123456      |é中😀|
|-20|1234567     |NULL |
+---+------------+-----+
`)
}

func TestShowTakesOneRowMoreThanItPrints(t *testing.T) {
	s := schemaOf(field("i", intType))
	one, none := batchOf(t, s, []any{int32(1)}), batchOf(t, s)
	const head, row, border = "+---+\n|  i|\n+---+\n", "|  1|\n", "+---+\n"
	expect(t, show(t, s, yieldAll(), 20, 20), head+border)
	expect(t, show(t, s, yieldAll(one, one, none), 2, 20), head+row+row+border)
	expect(t, show(t, s, yieldAll(one, one), math.MaxInt, 20), head+row+row+border)
	expect(t, show(t, s, yieldAll(one, none, one, one, nil), 2, 20), head+row+row+border+"only showing top 2 rows\n")
	expect(t, show(t, s, yieldAll(one, one, nil), 1, 20), head+row+border+"only showing top 1 row\n")
	expect(t, show(t, s, yieldAll(one, nil), -1, 20), head+border+"only showing top 0 rows\n")
	expect(t, show(t, schemaOf(), yieldAll(batchOf(t, schemaOf(), []any{})), 20, 20), "++\n||\n++\n||\n++\n")
}

func TestShowFails(t *testing.T) {
	s := schemaOf(field("i", intType))
	one := batchOf(t, s, []any{int32(1)})
	var out strings.Builder
	if err := Show(&out, s, yieldAll(one, nil), 1, 20); !errors.Is(err, errBatch) {
		t.Errorf("a failed batch gave %v", err)
	}
	if err := Show(&out, schemaOf(), yieldAll(one), 1, 20); err == nil {
		t.Error("a batch of another schema gave no error")
	}
	expect(t, out.String(), "")

	r, w := io.Pipe()
	r.Close()
	if err := Show(w, s, yieldAll(one), 1, 20); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a failed write gave %v", err)
	}
}

func TestCells(t *testing.T) {
	for _, c := range []struct {
		typ   vector.Type
		value any
		want  string
	}{
		{vector.Type{Kind: vector.KindBool}, true, "true"},
		{vector.Type{Kind: vector.KindUint64}, uint64(math.MaxUint64), "18446744073709551615"},
		{vector.Type{Kind: vector.KindFloat16}, vector.Float16(0xBE00), "-1.5"},
		{vector.Type{Kind: vector.KindFloat32}, float32(0.1), "0.1"},
		{vector.Type{Kind: vector.KindFloat32}, float32(math.SmallestNonzeroFloat32), "1.4E-45"},
		{doubleType, 100.0, "100.0"},
		{doubleType, 9999999.0, "9999999.0"},
		{doubleType, 1e7, "1.0E7"},
		{doubleType, 0.001, "0.001"},
		{doubleType, 1e-4, "1.0E-4"},
		{doubleType, -1.25e300, "-1.25E300"},
		{doubleType, math.SmallestNonzeroFloat64, "4.9E-324"},
		{doubleType, math.Copysign(0, -1), "-0.0"},
		{doubleType, math.NaN(), "NaN"},
		{doubleType, math.Inf(1), "Infinity"},
		{doubleType, math.Inf(-1), "-Infinity"},
		{decimalOf(76, 10), vector.Decimal{Unscaled: vector.Int256{5}, Scale: 10}, "0.0000000005"},
		{stringType, "\n\r\t\f\b\v\a\\", `\n\r\t\f\b\v\a\`},
		{stringType, "\x00\x1b\x7f\u0085\u2028\u202e", `\x00\x1b\x7f\u0085\u2028\u202e`},
		{stringType, "a\u200db\u00a0", "a\u200db\u00a0"},
		{stringType, "a\xff\xffb\xe4\xb8c\xf0\x9f\x98", "a\ufffd\ufffdb\ufffdc\ufffd"},
		{binaryType, []byte{}, "[]"},
		{binaryType, []byte{0, 0xff}, "[00 FF]"},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 1}, []byte{10}, "[0A]"},
		{uuidType, [16]byte{0: 0xab, 15: 1}, "ab000000-0000-0000-0000-000000000001"},
		{dateType, time.Date(200, 2, 28, 0, 0, 0, 0, time.UTC), "0200-02-28"},
		{dateType, time.Date(-1, 1, 2, 0, 0, 0, 0, time.UTC), "-0001-01-02"},
		{dateType, time.Date(10000, 1, 2, 0, 0, 0, 0, time.UTC), "+10000-01-02"},
		{timeType, 90*time.Minute + time.Microsecond, "01:30:00.000001"},
		{timestampOf(time.Microsecond, true), time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), "2024-01-01 00:00:00"},
		{timestampOf(time.Millisecond, false), time.Date(2024, 1, 1, 0, 0, 0, 12e7, time.UTC), "2024-01-01 00:00:00.12"},
		{timestampOf(time.Nanosecond, true), time.Unix(0, -1), "1969-12-31 23:59:59.999999999"},
		{vector.Type{Kind: vector.KindInterval}, vector.Interval{Months: 14, Days: 2, Millis: 3500}, "14 months 2 days 3.5 seconds"},
		{listOf(listOf(intType)), []any{[]any{int32(1), nil}, []any{}, nil}, "[[1, NULL], [], NULL]"},
		{mapOf(stringType, intType), []vector.MapEntry{{Key: "k", Value: int32(1)}, {Key: "k"}}, "{k -> 1, k -> NULL}"},
		{structOf(field("z", intType), field("a", stringType)), map[string]any{"z": int32(1), "a": "x"}, "{1, x}"},
	} {
		column := batchOf(t, schemaOf(field("c", c.typ)), []any{c.value}, []any{nil}, []any{c.value}).Column(0)
		expect(t, cellText(column, 1, 0), "NULL")
		expect(t, cellText(column, 2, 0), c.want)
	}
}

func TestFieldsOfOneName(t *testing.T) {
	s := schemaOf(field("c", structOf(field("a", intType), field("b", intType))))
	batch := batchOf(t, s, []any{map[string]any{"a": int32(1), "b": int32(2)}})
	s.Fields[0].Type.Fields[1].Name = "a"
	expect(t, cellText(batch.Column(0), 0, 0), "{1, 2}")
}

func TestAbbreviate(t *testing.T) {
	expect(t, abbreviate("abcde", 5), "abcde")
	expect(t, abbreviate("abcde", 4), "a...")
	expect(t, abbreviate("abcde", 3), "abc")
	expect(t, abbreviate("\n\n\n", 5), `\n...`)
	expect(t, abbreviate("😀😀😀", 5), "😀...")
	expect(t, abbreviate("😀😀😀", 3), "😀?")
	expect(t, abbreviate("中中中中", 4), "中中中中")
}

func TestFloatsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		x := math.Float64frombits(rng.Uint64() >> rng.IntN(64))
		printed := floatText(x, 64)
		if back, err := strconv.ParseFloat(printed, 64); err != nil || back != x && !math.IsNaN(x) {
			t.Fatalf("%g is printed as %s", x, printed)
		}
	}
}

func TestCutCellsStartWholeOnes(t *testing.T) {
	for seed := range testfile.Seeds(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		s := testfile.RandomSchema(rng)
		batch := batchOf(t, s, testfile.RandomRows(rng, s, 10)...)
		for i := range batch.NumColumns() * batch.NumRows() {
			column, row, limit := batch.Column(i/batch.NumRows()), i%batch.NumRows(), 4+rng.IntN(40)
			want := cellText(column, row, 0)
			if !utf8.ValidString(want) || strings.ContainsFunc(want, unicode.IsControl) {
				t.Fatalf("seed %d: %q is not fit to print", seed, want)
			}
			if units := utf16.Encode([]rune(want)); len(units) > limit {
				want = string(utf16.Decode(units[:limit-3])) + "..."
			}
			halves := strings.NewReplacer("\ufffd...", "?...")
			expect(t, halves.Replace(cellText(column, row, limit)), halves.Replace(want))
		}
	}
}

func TestShowResolvesDictionaries(t *testing.T) {
	s := schemaOf(field("s", stringType))
	data := testfile.Write(s, [][]any{{"a"}, {nil}, {"b"}, {"a"}}, testfile.Options{Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}})
	f, err := reader.New(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var batches []*vector.Batch
	for batch, err := range f.Batches(t.Context(), reader.Options{KeepDictionaries: true}) {
		if err != nil || !batch.Column(0).IsDictionary() {
			t.Fatalf("no dictionary was kept; error %v", err)
		}
		batches = append(batches, batch.Clone())
	}
	expect(t, show(t, s, yieldAll(batches...), 20, 20), "+----+\n|   s|\n+----+\n|   a|\n|NULL|\n|   b|\n|   a|\n+----+\n")
}

// The time and the memory should not depend on the size.
func BenchmarkShowHugeValues(b *testing.B) {
	s := schemaOf(field("s", stringType), field("b", binaryType), field("l", listOf(intType)))
	for _, size := range []int{100, 1_000_000} {
		rows := yieldAll(batchOf(b, s, []any{strings.Repeat("x", size), make([]byte, size), slices.Repeat([]any{int32(1)}, size)}))
		b.Run("size="+strconv.Itoa(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := Show(io.Discard, s, rows, 20, 20); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
