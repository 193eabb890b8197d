package scanexec_test

import (
	"fmt"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func multiplesOfThree(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = 3 * i
	}
	return list
}

// filesOfTwoTypes hold the numbers from 0 on, three each, under two names and in two types.
func filesOfTwoTypes(n int) fstest.MapFS {
	files := fstest.MapFS{}
	opts := testfile.Options{Default: testfile.ColumnOptions{Statistics: true, BloomFilter: true}}
	for i := range n {
		schema, rows := idSchema, ids(int64(3*i), int64(3*i+1), int64(3*i+2))
		if i%2 == 1 {
			schema = schemaOf(field("ID", vector.Type{Kind: vector.KindInt32}))
			rows = [][]any{{int32(3 * i)}, {int32(3*i + 1)}, {int32(3*i + 2)}}
		}
		files[fmt.Sprintf("t/%03d", i)] = &fstest.MapFile{Data: testfile.Write(schema, rows, opts)}
	}
	return files
}

func TestOneLongListServesFilesOfAnyTypeOnAnyThread(t *testing.T) {
	const numFiles = 60
	frame := load(t, newSession(t, "parqvec.threads=3"), filesOfTwoTypes(numFiles), scanexec.LoadOptions{Schema: idSchema})
	list := filter.In("id", multiplesOfThree(1000)...)
	for p, passes := range map[*filter.Predicate]func(int64) bool{
		list:                                  func(n int64) bool { return n%3 == 0 },
		filter.Not(list):                      func(n int64) bool { return n%3 != 0 },
		filter.And(list, filter.Gt("id", 99)): func(n int64) bool { return n%3 == 0 && n > 99 },
		filter.Or(filter.Eq("id", 100), list, list): func(n int64) bool { return n%3 == 0 || n == 100 },
	} {
		var want [][]any
		for n := range int64(3 * numFiles) {
			if passes(n) {
				want = append(want, []any{n})
			}
		}
		wantRows(t, must(frame.Where(p)), want)
	}
}

func TestALongListCostsNothingForEachFile(t *testing.T) {
	allocated := func(numFiles, listLength int) float64 {
		frame := load(t, newSession(t, "parqvec.threads=1"), filesOfTwoTypes(numFiles), scanexec.LoadOptions{Schema: idSchema})
		list := filter.In("id", multiplesOfThree(listLength)...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if n := must(must(frame.Where(list)).Count(t.Context())); n != int64(numFiles) {
			t.Errorf("%d rows pass in %d files", n, numFiles)
		}
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc)
	}
	list, files, both := allocated(2, 50_000), allocated(100, 100), allocated(100, 50_000)
	if both > 2*(list+files) {
		t.Errorf("the list takes %.0f bytes and the files %.0f, but both %.0f", list, files, both)
	}
}
