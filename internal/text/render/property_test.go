package render_test

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

func TestDecimalsAgreeWithBigNumbers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		precision := 1 + rng.IntN(76)
		digits := []byte{"+-"[rng.IntN(2)]}
		for range 1 + rng.IntN(precision) {
			digits = append(digits, "0000123456789"[rng.IntN(13)])
		}
		d := decimal(string(digits))
		d.Scale = rng.IntN(precision + 1)
		if got, want := valueText(t, decimalType(precision, d.Scale), d), d.Rat().FloatString(d.Scale); got != want {
			t.Fatalf("decimal(%d,%d): got %s, want %s", precision, d.Scale, got, want)
		}
	}
}

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 3000 {
		instant := time.UnixMicro(int64(rng.Uint64()) >> rng.IntN(64)).UTC()
		got := valueText(t, clockType(vector.KindTimestamp, time.Microsecond, true), instant)
		if want := `"` + instant.Format(time.RFC3339Nano) + `"`; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestStringsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for range 3000 {
		var text []byte
		for range rng.IntN(20) {
			text = append(text, byte(rng.Uint32()))
			text = append(text, string(rng.Int32N(1<<rng.IntN(21)))...)
		}
		printed := valueText(t, stringType, string(text))
		var got string
		// A conversion to runes replaces each invalid byte.
		if err := json.Unmarshal([]byte(printed), &got); err != nil || got != string([]rune(string(text))) {
			t.Fatalf("%q printed as %q, which reads as %q, %v", text, printed, got, err)
		}
		if strings.ContainsFunc(printed, unicode.IsControl) {
			t.Fatalf("%q holds a control character", printed)
		}
	}
}

func BenchmarkJSON(b *testing.B) {
	for _, c := range []struct {
		typ   vector.Type
		value any
	}{
		{kind(vector.KindInt64), int64(123456789)},
		{kind(vector.KindFloat64), 12345.678},
		{decimalType(15, 2), decimal("12345.67")},
		{decimalType(38, 10), decimal("123456789012345678901.5")},
		{stringType, "carefully final deposits detect slyly"},
		{kind(vector.KindDate), time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)},
		{clockType(vector.KindTimestamp, time.Microsecond, true), time.UnixMicro(1_700_000_000_123_456)},
	} {
		b.Run("type="+c.typ.String(), func(b *testing.B) {
			batch := build(b, schemaOf(c.typ), slices.Repeat([][]any{{c.value}}, 1000)...)
			j := render.NewJSON(io.Discard, batch.Schema())
			b.SetBytes(int64(len(lines(b, batch))))
			b.ReportAllocs()
			for b.Loop() {
				if err := j.Write(batch); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
