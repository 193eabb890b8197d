package colpath_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

func TestSuggestion(t *testing.T) {
	long := strings.Repeat("long", 100)
	var fields []vector.Field
	for _, name := range []string{"id", "n", "prices", "price", "l_tax", "ship_date", "größe", "a\x1bbc", long} {
		fields = append(fields, vector.Field{Name: name})
	}
	for typed, nearest := range map[string]string{
		"prcie": "price", "pric": "price", "pricess": "prices", "PRISE": "price", "di": "id", "ShipDate": "ship_date",
		"tax": "l_tax", "date": "ship_date", "große": "größe", "abc": "a\x1bbc",
		"x": "", "ip_": "id", "colour": "", "": "", long + "s": "",
	} {
		want := ""
		if nearest != "" {
			want = fmt.Sprintf("; did you mean %q?", nearest)
		}
		if got := colpath.Suggestion(typed, fields); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
