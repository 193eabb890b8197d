package reader_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestLongListsOfByteArrays(t *testing.T) {
	keyOf := map[vector.Kind]func(i int) any{
		vector.KindString:      func(i int) any { return strings.Repeat("é", i%9) + fmt.Sprint(i) },
		vector.KindFixedBinary: func(i int) any { return fmt.Appendf(nil, "%05d", i) },
		vector.KindDecimal:     func(i int) any { return vector.Decimal{Unscaled: vector.Int256{7, uint64(i)}} },
	}
	for _, typ := range []vector.Type{stringType, {Kind: vector.KindFixedBinary, Size: 5}, {Kind: vector.KindDecimal, Precision: 30}} {
		rows := makeRows(1000, func(i int) []any { return []any{keyOf[typ.Kind](i)} })
		rows[3][0], rows[4][0] = nil, nil
		var list []any
		for i := range 5000 {
			list = append(list, keyOf[typ.Kind](3*i))
		}
		for _, encoding := range []testfile.Encoding{testfile.Plain, testfile.RLEDictionary} {
			f := open(t, testfile.Write(schemaOf(field("c", typ)), rows, testfile.Options{
				CreatedBy: "github.com/parquet-go/parquet-go",
				Default:   testfile.ColumnOptions{Encoding: encoding, PageValues: 2, PageIndex: true, BloomFilter: true},
			}))
			for isIn, p := range map[bool]*filter.Predicate{true: filter.In("c", list...), false: filter.Not(filter.In("c", list...))} {
				opts := reader.Options{Filter: p}
				want := chosen(opts, len(rows), func(i int) bool { return rows[i][0] != nil && (i%3 == 0) == isIn })
				if got := matchingIndexes(t, f, opts); !slices.Equal(got, want) {
					t.Errorf("%v, %v, in=%t: got rows %v", typ, encoding, isIn, got)
				}
			}
		}
	}
}

// BenchmarkInList counts the rows of a PLAIN column that are in a list. One
// in 128 is, whatever its length. Binding is reported apart, as a list pays for it once.
func BenchmarkInList(b *testing.B) {
	benchmarkInList(b, "int64", testfile.Leaf(testfile.Required, "key", int64Type), func(n int64) int64 { return n })
	benchmarkInList(b, "string", testfile.Leaf(testfile.Required, "key", stringType), func(n int64) []byte { return fmt.Appendf(nil, "key-%016x", n) })
}

func benchmarkInList[T any](b *testing.B, name string, leaf testfile.Node, keyOf func(int64) T) {
	const numRows = 1 << 20
	for _, length := range []int{4, 20, 100_000} {
		b.Run(fmt.Sprintf("type=%s/length=%d", name, length), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			list, keys := make([]T, length), make([]T, numRows)
			for i := range list {
				list[i] = keyOf(rng.Int64())
			}
			for i := range keys {
				keys[i] = keyOf(rng.Int64())
				if i%128 == 0 {
					keys[i] = list[rng.IntN(length)]
				}
			}
			file := testfile.WriteColumns([]testfile.Node{leaf}, []testfile.Column{{Values: keys}}, testfile.Options{})
			f := open(b, file)
			b.SetBytes(int64(len(file)))
			b.ReportAllocs()
			var binding time.Duration
			for b.Loop() {
				b.StopTimer()
				opts := reader.Options{Columns: []string{}, Filter: filter.In("key", list...)} // anew, as it keeps what binding makes
				b.StartTimer()
				start := time.Now()
				s, err := f.Scan(b.Context(), opts)
				binding += time.Since(start)
				for err == nil {
					_, err = s.Next()
				}
				if err != io.EOF || s.Stats().RowsReturned != numRows/128 { //nolint:errorlint // only the bare value is the end
					b.Fatal(err)
				}
				s.Close()
			}
			b.ReportMetric(float64(b.Elapsed()-binding)/float64(b.N)/numRows, "ns/row")
			b.ReportMetric(float64(binding)/float64(b.N)/float64(length), "bind-ns/value")
		})
	}
}
