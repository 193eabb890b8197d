package filter_test

import (
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
)

// pasted maps text, as it comes from SQL tools, chat and word processors, to its clean form.
var pasted = map[string]string{
	"a > 1;":                       "a > 1",
	"\ufeffWHERE\r\n\ta > 1 ;\r\n": "a > 1",
	"where(a > 1) or not b":        "a > 1 OR NOT (b = TRUE)",
	"where not a = 1":              "NOT (a = 1)",
	"where = 1":                    "where = 1",
	"where not in (1)":             "where NOT IN (1)",
	"where where":                  "where = TRUE",
	"-- it's new?\na > 1 -- or b\r\nand c < 2":                  "a > 1 AND c < 2",
	"a > 1 -- old Mac\rand c < 2 -- Word\vor d":                 "(a > 1 AND c < 2) OR d = TRUE",
	"a /* and /* b */ c */ > 1--2":                              "a > 1",
	"size /**/ (l) = 1 and d = date /**/ '2024-01-31'; -- done": "size(l) = 1 AND d = DATE '2024-01-31'",
	"s = '-- ; /* ’' and `--` = 1":                              "s = '-- ; /* ’' AND `--` = 1",
	"s in (‘a b’,’c’, ‘’) and d = DATE ‘2024-01-31’":            "s IN ('a b', 'c', '') AND d = DATE '2024-01-31'",
	"a\u00a0≥\u202f−1.5 and b ≤ 2 and c ≠ 3":                    "a >= -1.5 AND b <= 2 AND c != 3",
}

func TestPastedText(t *testing.T) {
	for text, want := range pasted {
		p, err := filter.Parse(text)
		if err != nil || p.String() != want {
			t.Errorf("%q: got %v (%v), want %s", text, p, err, want)
		}
	}
}

func TestUnclearTextGetsAWayOut(t *testing.T) {
	for text, want := range map[string]string{
		"a > 1; b < 2":        "position 8: expected the end after ;",
		"WHERE a >":           "position 10: expected a value",
		"where >":             "position 8: expected a value",
		"-- a > 1":            "expected a condition",
		"a > 1 /* b":          "never closed",
		"a > 1 # b":           "a comment starts with --",
		"a > 1 // b":          "a comment starts with --",
		"a > 1 – b":           "plain - for a minus, or -- for a comment",
		"a > –1":              "plain - for a minus",
		"s = “x”":             "plain 'single quotes'",
		"s = „x“":             "plain 'single quotes'",
		"s = ‘O’’Brien’":      "plain 'single quotes'",
		"s = ‘x' or t = 'y’":  "plain 'single quotes'",
		"s = ‘O’Brien’":       "write a quote twice",
		`s = 'O\'Brien'`:      "write a quote twice",
		"s = 'x’":             "end the string with a plain '",
		"a > 1,000":           "no separator of thousands",
		"a > 1\u202f000":      "no separator of thousands",
		"a > 1,5":             "as in 1234.5",
		"d > 2024-01-31":      "put a date or a time in 'single quotes'",
		"t > 12:30":           "put a date or a time in 'single quotes'",
		"a > $5":              "without its currency",
		"a + 1 > 2":           "no arithmetic",
		"a * 2 > 2":           "no arithmetic",
		"order-id = 2":        "`backquotes`",
		"a > 1 && b":          "AND, OR and NOT as words",
		"a &gt; 1":            "HTML",
		"a in [1, 2]":         "(parentheses)",
		"[unit price] > 1":    "`backquotes`",
		"a ＝ 1":               "U+FF1D",
		"\xff\xfea\x00=\x001": "must be UTF-8",
	} {
		if p, err := filter.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v (%v), want %q", text, p, err, want)
		}
	}
}
