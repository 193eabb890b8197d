package listing_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

func TestWhatIsListed(t *testing.T) {
	const grid = "t/a=1/b=1/f t/a=1/b=2/f t/a=2/b=1/f t/a=2/b=2/f t/a=3/b=1/f"
	known := must(open(t.Context(), treeOf(grid), []string{"t"}, listing.Options{}, nil))
	for where, listed := range map[string]string{
		"a = 2 AND b = 2":                 "t t/a=2 t/a=2/b=2",
		"NOT (a != 2 OR b = 1)":           "t t/a=2 t/a=2/b=2",
		"a = 3 OR b = 2":                  "t t/a=1 t/a=1/b=2 t/a=2 t/a=2/b=2 t/a=3 t/a=3/b=1",
		"a = 3 AND id > 5 OR NOT (a < 9)": "t t/a=3 t/a=3/b=1",
		"FALSE":                           "",
	} {
		fsys := treeOf(grid)
		d := dataset{must(listing.New(t.Context(), fsys, []string{"t"}, listing.Options{})), known.Partitioning}
		for _, want := range []string{listed, ""} {
			must(d.files(t.Context(), must(filter.Parse(where))))
			check(t, where, fsys.take(), want)
		}
	}
}

func TestASampleListsLittle(t *testing.T) {
	tree := map[string]int{"t/day=x/late=1": 1}
	for day := range 3000 {
		tree[fmt.Sprint("t/day=", day)] = 5
	}
	fsys := &countingFS{FS: newFlatFS(tree)}
	sample := must(must(listing.New(t.Context(), fsys, []string{"t"}, listing.Options{})).Sample(t.Context(), 1000))
	check(t, "complete", sample.Complete, false)
	check(t, "files", len(sample.Files), 1000)
	check(t, "few listings", len(fsys.listed) < 300, true)
	check(t, "columns", dataset{Partitioning: must(sample.Partitioning(new(vector.Schema)))}.columns(), "day: string; late: int32")

	for numFiles, want := range map[int]bool{1000: true, 1001: false} {
		x := must(listing.New(t.Context(), newFlatFS(map[string]int{"t/a": numFiles - 1, "t/b/c": 1}), []string{"t"}, listing.Options{}))
		sample := must(x.Sample(t.Context(), 1000))
		check(t, "complete", sample.Complete, want)
		check(t, "the last file", sample.Files[999].Path, "t/b/c/0")
	}
}

func TestFailedScansLeaveTheTreeWhole(t *testing.T) {
	x := must(listing.New(t.Context(), treeOf("t/a=1/f t/a=2/f"), []string{"t"}, listing.Options{}))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := x.Files(cancelled, nil)
	check(t, "cancelled", errors.Is(err, context.Canceled), true)
	check(t, "files", len(must(x.Files(t.Context(), nil))), 2)
}

// Three-valued logic, in which AND is min and OR is max.
const (
	no = iota
	unknown
	yes
)

// A row has a value for each of the columns a, b and c; a negative one is null.
type row [3]int

func randomFilter(r *rand.Rand, depth int) (*filter.Predicate, func(row) int) {
	if depth > 0 {
		p, f := randomFilter(r, r.IntN(depth))
		q, g := randomFilter(r, depth-1)
		switch r.IntN(3) {
		case 0:
			return filter.And(p, q), func(v row) int { return min(f(v), g(v)) }
		case 1:
			return filter.Or(p, q), func(v row) int { return max(f(v), g(v)) }
		}
		return filter.Not(q), func(v row) int { return yes - g(v) }
	}
	i, bound := r.IntN(3), r.IntN(12)
	truth := map[bool]int{false: no, true: yes}
	if r.IntN(4) == 0 {
		return filter.IsNull("abc"[i : i+1]), func(v row) int { return truth[v[i] < 0] }
	}
	return filter.Lt("abc"[i:i+1], bound), func(v row) int {
		if v[i] < 0 {
			return unknown
		}
		return truth[v[i] < bound]
	}
}

func TestRandomFiltersFromManyGoroutines(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, tree := map[string]row{}, map[string]int{}
		for range 60 {
			dir, v := "t", row{}
			for i := range v {
				text := null
				if v[i] = r.IntN(14) - 2; v[i] >= 0 {
					text = strconv.Itoa(v[i])
				}
				dir += "/" + "abc"[i:i+1] + "=" + text
			}
			rows[dir], tree[dir] = v, 1
		}
		fsys := &countingFS{FS: newFlatFS(tree)}
		known := must(open(t.Context(), newFlatFS(tree), []string{"t"}, listing.Options{}, nil))
		x := dataset{must(listing.New(t.Context(), fsys, []string{"t"}, listing.Options{})), known.Partitioning}
		var group sync.WaitGroup
		for range 20 {
			keep, truth := randomFilter(r, r.IntN(5))
			group.Go(func() {
				var got, want []string
				for dir, v := range rows {
					if truth(v) == yes {
						want = append(want, dir+"/0")
					}
				}
				slices.Sort(want)
				files, err := x.files(t.Context(), keep)
				for _, file := range files {
					got = append(got, file.Path)
				}
				check(t, keep.String(), fmt.Sprint(got, err), fmt.Sprint(want, nil))
			})
		}
		group.Wait()
		listed := strings.Fields(fsys.take())
		check(t, "listings", len(listed), len(slices.Compact(listed)))
	}
}

// A flatFS lists in linear time, which fstest.MapFS does not.
type flatFS struct {
	storage.FS
	dirs map[string][]storage.Entry
}

// newFlatFS makes directories with so many files each, named by number.
func newFlatFS(numFiles map[string]int) flatFS {
	f := flatFS{storage.FromFS(nil), map[string][]storage.Entry{}}
	for dir, n := range numFiles {
		for i := range n {
			f.add(dir, storage.Entry{Name: strconv.Itoa(i), Size: 1})
		}
	}
	return f
}

func (f flatFS) add(dir string, entry storage.Entry) {
	if f.dirs[dir] == nil && dir != "." {
		f.add(path.Dir(dir), storage.Entry{Name: path.Base(dir), IsDir: true})
	}
	f.dirs[dir] = append(f.dirs[dir], entry)
}

func (f flatFS) Stat(_ context.Context, name string) (storage.Entry, error) {
	return storage.Entry{Name: path.Base(name), IsDir: f.dirs[name] != nil}, nil
}

func (f flatFS) List(_ context.Context, dir string) ([]storage.Entry, error) {
	return slices.Clone(f.dirs[dir]), nil
}

func BenchmarkListAll(b *testing.B) {
	for _, numFiles := range []int{10_000, 100_000} {
		for _, perDir := range []int{1, numFiles} {
			b.Run(fmt.Sprintf("files=%d/dirs=%d", numFiles, numFiles/perDir), func(b *testing.B) {
				tree := map[string]int{}
				for i := range numFiles / perDir {
					tree[fmt.Sprintf("t/shop=%d/day=2024-01-%02d", i/25, 1+i%25)] = perDir
				}
				fsys := newFlatFS(tree)
				b.ReportAllocs()
				for b.Loop() {
					x := must(open(b.Context(), fsys, []string{"t"}, listing.Options{}, nil))
					if files, err := x.files(b.Context(), filter.Ge("shop", 0)); len(files) != numFiles {
						b.Fatal(len(files), err)
					}
				}
			})
		}
	}
}
