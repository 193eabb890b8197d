package colpath

import (
	"slices"
	"testing"
)

func TestPathsPrintAndParseBack(t *testing.T) {
	for text, path := range map[string]Path{
		"a.b_2.größe":      {"a", "b_2", "größe"},
		"`a.b`.`2x`":       {"a.b", "2x"},
		"``.````.`a``b c`": {"", "`", "a`b c"},
	} {
		if got, err := Parse(text); err != nil || !slices.Equal(got, path) || path.String() != text {
			t.Errorf("%s parsed as %q (%v), and %q printed as %v", text, got, err, []string(path), path)
		}
	}
}

func TestSplitList(t *testing.T) {
	if got := SplitList("a, `b,c`.d ,two words"); !slices.Equal(got, []string{"a", "`b,c`.d", "two words"}) {
		t.Errorf("got %q", got)
	}
	if got := SplitList(""); got == nil || len(got) != 0 {
		t.Errorf("got %#v, want no column", got)
	}
}
