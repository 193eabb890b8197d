package reader_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

var instantType = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}

// nearInstant draws from clusters a few microseconds wide, so that only nanoseconds tell many apart.
func nearInstant(rng *rand.Rand, fine bool) time.Time {
	year := []int{1, 1969, 1970, 2024, 9999}[rng.IntN(5)]
	offset := time.Duration(rng.IntN(4)) * time.Microsecond
	if fine {
		offset += []time.Duration{0, 1, 500, 999}[rng.IntN(4)]
	}
	return time.Date(year, 12, 31, 23, 59, 59, 999_998_000, time.UTC).Add(offset)
}

func randomInstantTest(rng *rand.Rand) (*filter.Predicate, func(time.Time) bool) {
	a, b := nearInstant(rng, true), nearInstant(rng, true)
	switch rng.IntN(6) {
	case 0:
		return filter.Eq("at", a), a.Equal
	case 1:
		return filter.Gt("at", a), a.Before
	case 2:
		return filter.Not(filter.Between("at", a, b)), func(x time.Time) bool { return x.Before(a) || x.After(b) }
	case 3:
		return filter.And(filter.Ne("at", a), filter.Le("at", b)), func(x time.Time) bool { return !x.Equal(a) && !x.After(b) }
	case 4:
		return filter.Lt("at", time.Date(900_000, 1, 1, 0, 0, 0, 1, time.UTC)), func(time.Time) bool { return true }
	default:
		list := []time.Time{a}
		for len(list) < 70 {
			list = append(list, b.Add(time.Duration(len(list))*499))
		}
		return filter.In("at", list...), func(x time.Time) bool { return slices.ContainsFunc(list, x.Equal) }
	}
}

func TestInt96KeepsNanosecondsAndFarYears(t *testing.T) {
	schema := schemaOf(field("at", instantType), field("all", listOf(instantType)))
	for seed := range testfile.Seeds(300) {
		rng := rand.New(rand.NewPCG(seed, 96))
		rows := makeRows(600, func(i int) []any {
			value := func() any {
				if rng.IntN(6) == 0 && seed%4 > 0 {
					return nil
				}
				return nearInstant(rng, i/70%3 == int(seed%3)) // some pages and batches have no nanoseconds
			}
			return []any{value(), []any{value(), value()}}
		})
		f := open(t, testfile.Write(schema, rows, testfile.Options{RowGroupRows: 250, Default: testfile.ColumnOptions{
			Int96: true, Encoding: []testfile.Encoding{testfile.Plain, testfile.RLEDictionary}[rng.IntN(2)],
			DictionaryLimit: rng.IntN(2) * 20, PageValues: 1 + rng.IntN(150), Statistics: true, PageIndex: rng.IntN(2) == 0, BloomFilter: true,
		}}))
		opts := reader.Options{BatchSize: 1 + rng.IntN(300), KeepDictionaries: rng.IntN(2) == 0, Threads: 1 + rng.IntN(3)}
		wantRows(t, f, opts, rows)

		var passes func(time.Time) bool
		opts.Filter, passes = randomInstantTest(rng)
		rows = slices.DeleteFunc(rows, func(row []any) bool { return row[0] == nil || !passes(row[0].(time.Time)) })
		wantRows(t, f, opts, rows)

		var structs [][]any
		for row, err := range reader.Rows[struct{ At time.Time }](t.Context(), f, opts) {
			if err != nil {
				t.Fatal(err)
			}
			structs = append(structs, []any{row.At, rows[len(structs)][1]})
		}
		if diff := testfile.Diff(rows, structs); diff != "" {
			t.Fatalf("seed %d, structs: %s", seed, diff)
		}
	}
}

func TestInt96StaysInMicroseconds(t *testing.T) {
	rows := [][]any{{time.Unix(1, 2_345)}, {nil}, {time.Unix(0, -1)}}
	f := open(t, testfile.Write(schemaOf(field("at", instantType)), rows, testfile.Options{Default: testfile.ColumnOptions{Int96: true}}))
	s, err := f.Scan(t.Context(), reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	batch, err := s.Next()
	if err != nil {
		t.Fatal(err)
	}
	clone := batch.Clone().Column(0)
	s.Close()
	micros, err := vector.Values[int64](clone)
	if err != nil || !slices.Equal(micros, []int64{1_000_002, 0, -1}) || !slices.Equal(clone.Nanos(), []int16{345, 0, 999}) {
		t.Errorf("got %v and %v, %v", micros, clone.Nanos(), err)
	}
}

func BenchmarkInt96(b *testing.B) {
	for name, step := range map[string]time.Duration{"micros": time.Microsecond, "nanos": 1001} {
		for encodingName, encoding := range map[string]testfile.Encoding{"plain": testfile.Plain, "dictionary": testfile.RLEDictionary} {
			rows := makeRows(200_000, func(i int) []any { return []any{time.Unix(1e9, 0).Add(time.Duration(i*7919%5000) * step)} })
			f := open(b, testfile.Write(schemaOf(field("at", instantType)), rows, testfile.Options{Default: testfile.ColumnOptions{Int96: true, Encoding: encoding}}))
			b.Run(name+"/"+encodingName, func(b *testing.B) {
				for b.Loop() {
					if err := f.ForEach(b.Context(), reader.Options{Threads: 1}, func(*vector.Batch, reader.Origin) error { return nil }); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
