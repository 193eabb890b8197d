package colpath_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

func TestTheClosestSpellingWins(t *testing.T) {
	fields := []vector.Field{{Name: "caf\u00e9"}, {Name: "cafe\u0301"}, {Name: "\u00c5r"}, {Name: "\u00e5r"}, {Name: "한"}, {Name: "x2"}}
	finder := colpath.Finder{Fields: fields}
	for range 5 { // before and after the finder has an index
		for name, want := range map[string]int{
			"caf\u00e9": 0, "cafe\u0301": 1, "A\u030ar": 2, "\u212br": 2, "a\u030ar": 3, "\u1112\u1161\u11ab": 4,
			"CAF\u00c9": -1, "cafe": -1, "x²": -1,
		} {
			got, err := finder.Find(colpath.Path{name}, 0)
			if (err != nil) != (want < 0) || err == nil && got != want {
				t.Errorf("%+q: got %d, %v; want %d", name, got, err, want)
			}
		}
	}
}

func TestSplitListTakesPastedText(t *testing.T) {
	got := colpath.SplitList("\ufeffa,\u00a0b\u00a0c\u200b, `\ufeffd`\r\n")
	if want := []string{"a", "b\u00a0c", "`\ufeffd`"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzFold(f *testing.F) {
	for _, seed := range []string{"a_B", "Größe", "\u212a\u017f", "ᾴ", "q\u0307\u0323", "İı", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if len(name) > 30 { // package norm breaks up a longer run of marks
			return
		}
		for _, other := range []string{norm.NFC.String(name), norm.NFD.String(name)} {
			if colpath.Fold(other) != colpath.Fold(name) || !colpath.EqualFold(name, other) {
				t.Errorf("%+q does not match %+q", name, other)
			}
		}
		if strings.EqualFold(name, "ks") && colpath.Fold(name) != colpath.Fold("ks") {
			t.Errorf("%+q does not match its ASCII", name)
		}
	})
}
