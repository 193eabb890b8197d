package filter_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parqvec/parqvec/filter"
)

// FuzzTextAndJSON checks that whatever is read in either form comes back the same through both.
func FuzzTextAndJSON(f *testing.F) {
	for _, text := range []string{
		"a=1 or b<>-2.5e+3 AND not c",
		"(a == .5 Or b <=> null) and c is NOT null or true",
		"a not between 1 and 2 and b not in (1,'x','\xff')",
		"not not a.b.`c ``d` like 'it''s\\%'",
		"exists(a[0].b, x -> size(x['k']) > n or x:c[1].d ilike 'e') and array_contains(l, 1) and s rlike 'a+'",
		"5 < größe and 'x' >= `in`.in",
		"d = date'-0044-3-15' and x = x'00FF' or t = time '7:05:01.5'",
		"t>timestamp '2024-01-31T12:30:05.250-02:00'",
		"x in (double 'NaN', double '1e300', float '0.1')",
	} {
		p, err := filter.Parse(text)
		if err != nil {
			f.Fatal(err)
		}
		encoded, err := json.Marshal(p)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(text)
		f.Add(string(encoded))
	}
	for text := range pasted {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := filter.Parse(text)
		if syntax, ok := errors.AsType[*filter.SyntaxError](err); ok && (syntax.Position < 1 || syntax.Position > utf8.RuneCountInString(text)+1) {
			t.Fatalf("the position of %q is outside the text", err)
		}
		if err != nil {
			if p = new(filter.Predicate); p.UnmarshalJSON([]byte(text)) != nil {
				return
			}
		}
		// JSON cannot hold a name that is not UTF-8, and refuses it. Text can.
		if _, err := p.MarshalJSON(); err != nil && !utf8.ValidString(text) && strings.Contains(err.Error(), "is not UTF-8") {
			wantParsesBack(t, p.String())
			return
		}
		wantText(t, p, p.String())
	})
}
