package render_test

import (
	"testing"

	"github.com/parqvec/parqvec/internal/text/render"
)

func TestScalar(t *testing.T) {
	for _, c := range scalarCases {
		value := build(t, schemaOf(c.typ), []any{c.value}).Row(0).Value(0)
		if got := render.Scalar(c.typ, value); got != c.want {
			t.Errorf("%v: got %s, want %s", c.typ, got, c.want)
		}
	}
}

func TestPrintable(t *testing.T) {
	got := render.Printable("C:\\é \"世\"\n\x1b[2J\x7f\u009b\u202e\xff\ufffd")
	if want := `C:\é "世"\n\x1b[2J\x7f\u009b\u202e\xff` + "\ufffd"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
