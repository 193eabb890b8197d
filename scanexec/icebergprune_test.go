package scanexec_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func fieldOfID(id int32, name string, t vector.Type) vector.Field {
	return vector.Field{ID: id, Name: name, Type: t, Nullable: true}
}

// A partitionedType has the transforms that it takes besides identity and void, and values on both sides of their boundaries.
type partitionedType struct {
	vector.Type
	transforms       string
	values, extremes []any
}

func partitionedTypes() []partitionedType {
	times := func(step time.Duration) (values []any) {
		for _, text := range []string{"1903-01-01", "1969-01-01", "1969-12-01", "1970-01-01", "1971-01-01", "2024-03-01"} {
			at := must(time.Parse(time.DateOnly, text))
			values = append(values, at.Add(-step), at, at.Add(max(step, time.Hour)))
		}
		return values
	}
	numbers := func(of func(int64) any) (values []any) {
		for _, n := range []int64{-32768, -129, -128, -11, -10, -9, -1, 0, 1, 9, 10, 127, 128, 32768} {
			values = append(values, of(n))
		}
		return values
	}
	const ordered, timed = "bucket[5] truncate[1] truncate[10]", "bucket[5] year month day hour"
	decimals, huge := numbers(func(n int64) any { return vector.NewDecimal(n, 2) }), strings.Repeat("9", 35)+".99"
	return []partitionedType{
		{vector.Type{Kind: vector.KindBool}, "", []any{false, true}, nil},
		{int32Type, ordered, numbers(func(n int64) any { return int32(n) }), []any{int32(math.MinInt32), int32(math.MaxInt32)}},
		{int64Type, ordered, numbers(func(n int64) any { return n << (n & 1 * 33) }), []any{int64(math.MinInt64), int64(math.MaxInt64)}},
		{vector.Type{Kind: vector.KindFloat32}, "", []any{float32(-0.1), float32(0), float32(1e30)}, []any{float32(math.NaN()), float32(math.Inf(1))}},
		{doubleType, "", []any{-0.1, 0.0, 1e300}, []any{math.NaN(), math.Inf(-1), math.Copysign(0, -1)}},
		{decimalOf(9, 2), ordered, decimals, []any{vector.NewDecimal(999999999, 2), vector.NewDecimal(-999999999, 2)}},
		{decimalOf(18, 2), ordered, decimals, nil},
		{decimalOf(38, 2), ordered, decimals, []any{must(vector.ParseDecimal(huge)), must(vector.ParseDecimal("-" + huge))}},
		{stringType, "bucket[5] truncate[2]", []any{"ab", "abc", "ac", "é😀", "é😀x", "éé", "null", "a%20 /=", "__HIVE_DEFAULT_PARTITION__", "a string of some length"}, []any{"", "a", "\U0010FFFF\U0010FFFFa"}},
		{vector.Type{Kind: vector.KindBinary}, "bucket[5] truncate[2]", []any{[]byte("ab"), []byte("abc"), []byte{0, 0}, []byte{0xFF, 0xFF, 1}}, []any{[]byte{}, []byte{0xFF}}},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 2}, "bucket[5]", []any{[]byte("ab"), []byte{0, 0}, []byte{0xFF, 0}}, nil},
		{vector.Type{Kind: vector.KindUUID}, "bucket[5]", []any{[16]byte{}, [16]byte{1, 15: 2}, [16]byte{0x7F}, [16]byte{0x80}, [16]byte{0xFF, 3}}, nil},
		{vector.Type{Kind: vector.KindTime, Unit: time.Microsecond}, "bucket[5]", []any{time.Duration(0), time.Hour, 24*time.Hour - time.Microsecond}, nil},
		{dateType, "bucket[5] year month day", times(24 * time.Hour), []any{time.Date(-1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(12000, 1, 1, 0, 0, 0, 0, time.UTC)}},
		{instantType, timed, times(time.Microsecond), []any{time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(12000, 1, 1, 0, 0, 0, 0, time.UTC)}},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond}, timed, times(time.Microsecond), nil},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond, UTC: true}, timed, times(1), []any{time.Unix(0, math.MinInt64).UTC(), time.Unix(0, math.MaxInt64).UTC()}},
	}
}

func (c *partitionedType) newTable() *testtable.Iceberg {
	return testtable.NewIceberg(schemaOf(fieldOfID(1, "id", int64Type), fieldOfID(2, "v", c.Type)))
}

// appendByPartition writes a file for each partition, and returns the rows in the order of those.
func appendByPartition(table *testtable.Iceberg, rows [][]any) (ordered [][]any) {
	groups := map[string][][]any{}
	for _, row := range rows {
		key := fmt.Sprintf("%#v", table.PartitionOf(row).Values)
		groups[key] = append(groups[key], row)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		table.Append(groups[key])
		ordered = append(ordered, groups[key]...)
	}
	return ordered
}

func TestIcebergPruningLosesNoRow(t *testing.T) {
	for seed := range testfile.Seeds(2) {
		for i, c := range partitionedTypes() {
			rng, table := rand.New(rand.NewPCG(seed, uint64(i))), c.newTable()
			values, transforms := slices.Concat(c.values, c.extremes, []any{nil}), strings.Fields(c.transforms+" identity void")
			known := knownVersion{fields: []vector.Field{field("v", c.Type)}}
			var all [][]any
			for j, transform := range slices.Concat(transforms, transforms) {
				table.Spec = []testtable.PartitionField{{SourceID: 2, Transform: transform}, {SourceID: 2, Transform: drawOne(rng, transforms...)}}[:1+j/len(transforms)]
				table.NoBounds, table.NoSummaries, table.Merge = rng.IntN(2) == 0, rng.IntN(3) == 0, rng.IntN(2) == 0
				var rows [][]any
				for range 1 + rng.IntN(5) {
					rows = append(rows, []any{int64(len(all) + len(rows)), drawOne(rng, values...)})
				}
				all = append(all, appendByPartition(table, rows)...)
				table.Commit()
			}
			for _, value := range values {
				known.rows = append(known.rows, []any{value})
			}
			frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
			for range 20 {
				f := known.drawFilter(rng, rng.IntN(3))
				want := slices.DeleteFunc(slices.Clone(all), func(row []any) bool { return f.test(row[1:]) < 1 })
				got, err := collect(must(frame.Where(f.Predicate)).Batches(t.Context()))
				if diff := testfile.Diff(want, got); diff != "" || err != nil {
					t.Errorf("seed %d, %v, %v: %s, error %v", seed, c.Type, f.Predicate, diff, err)
					break
				}
			}
		}
	}
}

// Each value has a file. Those that a search has no need of are taken away.
func TestIcebergPrunesByEachTransform(t *testing.T) {
	for _, c := range partitionedTypes() {
		for _, transform := range strings.Fields(c.transforms + " identity bounds") {
			table, values := c.newTable(), append([]any{nil}, c.values...)
			if table.NoBounds = transform != "bounds"; table.NoBounds {
				table.Spec = []testtable.PartitionField{{SourceID: 2, Transform: transform}}
			}
			for i, value := range values {
				table.Append([][]any{{int64(i), value}})
			}
			table.Commit()
			for i := 0; i < len(values); i += 1 + len(values)/7 {
				value := values[i]
				few, own := maps.Clone(table.Files), testtable.Transform(transform, value, c.Type)
				for j, e := range table.Entries {
					other := testtable.Transform(transform, values[j], c.Type)
					// Old writers put times before 1970 one partition late, and some decimals in a second bucket.
					n, isInt := other.(int32)
					mayBeLate := isInt && n <= 0 && own == any(n-1) && slices.Contains([]string{"year", "month", "day", "hour"}, transform)
					hasTwoBuckets := transform[:3] == "buc" && (value == vector.NewDecimal(-128, 2) || value == vector.NewDecimal(-32768, 2))
					if fmt.Sprint(other) != fmt.Sprint(own) && !mayBeLate && !hasTwoBuckets {
						delete(few, "t/"+e.Path)
					}
				}
				got, err := collect(must(load(t, newSession(t), few, scanexec.LoadOptions{}).Where(filter.EqNullSafe("v", value))).Batches(t.Context()))
				if diff := testfile.Diff([][]any{{int64(i), value}}, got); diff != "" || err != nil {
					t.Errorf("%s of %v, v = %v: %s, error %v", transform, c.Type, value, diff, err)
				}
			}
		}
	}
}

func TestIcebergOpensNoManifestThatIsRuledOut(t *testing.T) {
	for _, transform := range []string{"identity", "bucket[64]", "truncate[10]"} {
		table := testtable.NewIceberg(schemaOf(fieldOfID(1, "id", int64Type)), testtable.PartitionField{SourceID: 1, Transform: transform})
		table.Append(ids(5))
		table.Commit()
		table.Append(ids(15))
		table.Commit()
		maps.DeleteFunc(table.Files, func(path string, f *fstest.MapFile) bool {
			return strings.Contains(path, "manifest-") && strings.Contains(string(f.Data), table.Entries[0].Path)
		})
		wantRows(t, must(load(t, newSession(t), table.Files, scanexec.LoadOptions{}).Where(filter.In("id", 15, 16))), ids(15))
	}
}

func TestIcebergFindsRowsThatWritersMisplace(t *testing.T) {
	const numBuckets = 1 << 20
	bucketOf := func(hashed ...byte) int32 { return testtable.Hash(hashed, vector.Type{}) & (numBuckets - 1) }
	for _, c := range []struct {
		typ       vector.Type
		transform string
		value     any
		partition int32
	}{
		{decimalOf(9, 2), fmt.Sprintf("bucket[%d]", numBuckets), vector.NewDecimal(-128, 2), bucketOf(0xFF, 0x80)}, // pyiceberg
		{decimalOf(30, 2), fmt.Sprintf("bucket[%d]", numBuckets), vector.NewDecimal(-32768, 2), bucketOf(0xFF, 0x80, 0)},
		{instantType, "day", time.Unix(-1, 0).UTC(), 0}, // Java before 0.11
		{dateType, "month", time.Date(1969, 3, 5, 0, 0, 0, 0, time.UTC), -9},
	} {
		table := testtable.NewIceberg(schemaOf(fieldOfID(1, "v", c.typ)), testtable.PartitionField{SourceID: 1, Transform: c.transform})
		table.Append([][]any{{c.value}}).Values[0] = c.partition
		table.Commit()
		wantRows(t, must(load(t, newSession(t), table.Files, scanexec.LoadOptions{}).Where(filter.Eq("v", c.value))), [][]any{{c.value}})
	}
}

// Old writers let NaN into the bounds, where it says nothing of the numbers.
func TestIcebergBoundsOfNaNRuleNothingOut(t *testing.T) {
	for _, bound := range []string{"lower_bounds", "upper_bounds"} {
		table := testtable.NewIceberg(schemaOf(fieldOfID(1, "v", doubleType)))
		table.Append([][]any{{math.NaN()}, {1.0}}).Record[bound] = []object{{"key": 1, "value": []byte{6: 0xF8, 7: 0x7F}}}
		table.Commit()
		wantRows(t, must(load(t, newSession(t), table.Files, scanexec.LoadOptions{}).Where(filter.Eq("v", 1.0))), [][]any{{1.0}})
	}
}
