package tool

import (
	"strings"
	"testing"

	"github.com/parqvec/parqvec/vector"
)

func TestCutValue(t *testing.T) {
	for cell, want := range map[string]string{
		"1234567890":           "1234567890",
		"12345678901234":       "1.2346e+13",
		"-0.123456789012":      "-0.1234568",
		"2024-03-01T10:20:30Z": "2024-03-01",
		"23:59:59.999999":      "23:59:59",
		"a long piece of text": "a long ...",
		"日本語のテキスト":             "日本語...",
	} {
		if got := cutValue(cell, 10); got != want {
			t.Errorf("%s: got %s, want %s", cell, got, want)
		}
	}
	digits := `"` + strings.Repeat("1", 40) + `"`
	if got := boundCell(&vector.Type{Kind: vector.KindString}, digits); got != digits[:29]+"..." {
		t.Errorf("a string of digits became %s", got)
	}
}
