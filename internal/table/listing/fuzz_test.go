package listing_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// FuzzPartitions takes the directories of a table, a line for each, and a glob.
// An inferred type must hold every value, and a filter on a file's own values must keep the file.
func FuzzPartitions(f *testing.F) {
	for _, dirs := range []string{
		"k=1/s=a%2Fb\nk=3000000000/s=%zz\nK=" + null + "/s=x",
		"k=1e3\nk=12345678901234567890\nk=-7",
		"k=1.5d\nk=NaN\nk=-Infinity\nk=2",
		"d=2024-02-29\nd=2024-01-02 12%3A00%3A00.5",
		"a%3Db=1/x\nplain\n_hidden/k=2\n=1\nk=",
	} {
		f.Add(dirs, "t")
		f.Add(dirs, `t/{[!a-c]*,?=\1,d=20{23,24}*}`)
	}
	f.Fuzz(func(t *testing.T, dirs, glob string) {
		tree := map[string]int{}
		for dir := range strings.SplitSeq(dirs, "\n") {
			if fs.ValidPath("t/" + dir) {
				tree["t/"+dir] = 1
			}
		}
		x, err := open(t.Context(), newFlatFS(tree), []string{glob}, listing.Options{BasePath: "t"}, nil)
		if err != nil {
			return
		}
		files := must(x.files(t.Context(), nil))
		for _, file := range files[:min(len(files), 3)] {
			values, err := x.ValuesOf(file.Pairs)
			if err != nil && !strings.Contains(err.Error(), "twice") {
				t.Fatalf("the inferred columns are %s, but %v", x.columns(), err)
			}
			var tests []*filter.Predicate
			for i, text := range values.Texts {
				field := &x.Schema.Fields[i]
				value, err := listing.ParseValue(text, &field.Type)
				if err != nil {
					t.Fatal(err)
				}
				tests = append(tests, filter.EqNullSafe("`"+strings.ReplaceAll(field.Name, "`", "``")+"`", value))
			}
			own := filter.And(tests...)
			kept, err := x.files(t.Context(), own)
			if !slices.ContainsFunc(kept, func(k listing.File) bool { return k.Path == file.Path }) {
				t.Fatalf("%v loses %s, with the error %v", own, file.Path, err)
			}
		}
	})
}
