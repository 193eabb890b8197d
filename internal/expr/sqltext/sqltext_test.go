package sqltext

import (
	"testing"
	"unicode/utf8"
)

var blanked = map[string]string{
	"a\u00a0b -- é\nc":          "a b      c",
	"a/* /* é */ ' */b":         "a               b",
	"'--\u00a0''' `/*` ‘--’ --": "'--\u00a0''' `/*` ‘--’   ",
	"a /*/ b\u00a0":             "a /*/ b\u00a0",
	"'a\u00a0--":                "'a\u00a0--",
}

func TestPlainSpaces(t *testing.T) {
	for text, want := range blanked {
		if got := PlainSpaces(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzPlainSpaces(f *testing.F) {
	for text := range blanked {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain := PlainSpaces(text)
		if utf8.RuneCountInString(plain) != utf8.RuneCountInString(text) || PlainSpaces(plain) != plain {
			t.Errorf("%q became %q", text, plain)
		}
	})
}
