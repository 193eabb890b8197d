package thriftdump

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// sample pairs the bytes of a footer with the line that each run of them prints.
var sample = []struct{ bytes, line string }{
	{"\x15\x04", `1 version: i32 2`},
	{"\x19\x1c", `2 schema: list of 1`},
	{"", `  [0]: struct`},
	{"\x15\x0c", `    1 type: i32 6 (BYTE_ARRAY)`},
	{"\x05\x02\x82\x04", `    1 type: i32 257 (Type(257))`},
	{"\x25\x02", `    3 repetition_type: i32 1 (OPTIONAL)`},
	{"\x18\x09é\x1b[\n\xc2\x9b\xff\"", `    4 name: binary "é\x1b[\n\u009b\xff\""`},
	{"\x25\x2a", `    6 converted_type: i32 21 (INTERVAL)`},
	{"\x4c", `    10 logicalType: struct`},
	{"\xac", `      10 INTEGER: struct`},
	{"\x13\xf8", `        1 bitWidth: i8 -8`},
	{"\x12\x00\x00\x00", `        2 isSigned: bool false`},
	{"\x16\x01", `3 num_rows: i64 -1`},
	{"\x19\x00", `4 row_groups: list of 0`},
	{"\x04\xc8\x01\x06", `100: i16 3`},
	{"\x17\x00\x00\x00\x00\x00\x00\xf8\x3f", `101: double 1.5`},
	{"\x1a\x21", `102: set of 2`},
	{"\x01", `  [0]: bool true`},
	{"\x02", `  [1]: bool false`},
	{"\x1b\x01\x8c", `103: map of 1`},
	{"\x01k", `  [0] key: binary "k"`},
	{"", `  [0] value: struct`},
	{"\x11\x00", `    1: bool true`},
	{"\x1d0123456789abcdef\x00", `104: uuid 30313233-3435-3637-3839-616263646566`},
}

func sampleFooter() (footer []byte, text string) {
	for _, s := range sample {
		footer = append(footer, s.bytes...)
		text += s.line + "\n"
	}
	return footer, text
}

func TestWrite(t *testing.T) {
	footer, want := sampleFooter()
	var got strings.Builder
	if err := Write(&got, append(footer, "signature"...)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestCutShortPrintsWhatCameBefore(t *testing.T) {
	footer, whole := sampleFooter()
	var got strings.Builder
	for size := range footer {
		got.Reset()
		if err := Write(&got, footer[:size]); !errors.Is(err, errs.ErrCorrupt) {
			t.Errorf("%d bytes: got %v, want a corrupt footer", size, err)
		}
		if !strings.HasPrefix(whole, got.String()) {
			t.Errorf("%d bytes print\n%s", size, &got)
		}
	}
	if got.String() != whole {
		t.Errorf("without only its last byte, the footer prints\n%s", &got)
	}
}

func TestMutationsPrintNoControlCharacter(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		footer, _ := sampleFooter()
		for range 1 + rng.IntN(3) {
			footer[rng.IntN(len(footer))] = byte(rng.Uint32())
		}
		var got strings.Builder
		if err := Write(&got, footer); err != nil && !errors.Is(err, errs.ErrCorrupt) {
			t.Fatalf("% x: %v", footer, err)
		}
		text := strings.ReplaceAll(got.String(), "\n", "")
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			t.Fatalf("% x prints %q", footer, text)
		}
	}
}

func TestHostileFootersCostLittle(t *testing.T) {
	for name, footer := range map[string][]byte{
		"deep structs":  bytes.Repeat([]byte{0x1c}, 1<<20),
		"deep lists":    bytes.Repeat([]byte{0x19}, 1<<20),
		"long string":   []byte("\x18\xff\xff\xff\x1fabc"),
		"long list":     []byte("\x19\xfc\xff\xff\xff\x1f\x00"),
		"long map":      []byte("\x1b\xff\xff\xff\x1f\x11\x01"),
		"list of stops": []byte("\x19\x30\x00\x00\x00\x00"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := Write(io.Discard, footer)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errs.ErrCorrupt) || allocated > 1<<20 {
			t.Errorf("%s: got %v after allocating %d bytes", name, err, allocated)
		}
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	footer, _ := sampleFooter()
	r, w := io.Pipe()
	r.Close()
	if err := Write(w, footer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the writer's error", err)
	}
}
