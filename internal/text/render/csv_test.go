package render_test

import (
	"bytes"
	"encoding/base64"
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

func csvText(t *testing.T, opts render.CSVOptions, schema *vector.Schema, rows ...[]any) string {
	t.Helper()
	var text strings.Builder
	out := render.NewCSV(&text, schema, opts)
	if err := out.Write(build(t, schema, rows...)); err != nil {
		t.Fatal(err)
	}
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// csvField returns the line of a table of one value.
func csvField(t *testing.T, opts render.CSVOptions, typ vector.Type, value any) string {
	t.Helper()
	_, line, _ := strings.Cut(csvText(t, opts, schemaOf(typ), []any{value}), "\n")
	return strings.TrimSuffix(line, "\n")
}

func TestCSVFields(t *testing.T) {
	long := []byte(strings.Repeat("long", 50_000))
	list := vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: stringType, Nullable: true}}}
	for _, c := range []struct {
		typ   vector.Type
		value any
		want  string
	}{
		{kind(vector.KindBool), true, "true"},
		{kind(vector.KindInt64), int64(-5), "-5"},
		{kind(vector.KindInt64), nil, `""`},
		{kind(vector.KindFloat64), math.Inf(-1), "-Infinity"},
		{decimalType(9, 2), decimal("-1.50"), "-1.50"},
		{kind(vector.KindDate), time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), "2024-01-31"},
		{kind(vector.KindUUID), [16]byte{15: 1}, "00000000-0000-0000-0000-000000000001"},
		{kind(vector.KindInterval), vector.Interval{Days: 2}, `"{""months"":0,""days"":2,""millis"":0}"`},
		{kind(vector.KindBinary), []byte{}, `""`},
		{kind(vector.KindBinary), []byte{0xf8, 0, 0}, "+AAA"},
		{kind(vector.KindBinary), long, base64.StdEncoding.EncodeToString(long)},
		{list, []any{"=a", nil}, `"[""=a"",null]"`},
		{stringType, `back\slash é`, `back\slash é`},
		{stringType, `"a"`, `"""a"""`},
		{stringType, "a\r\nb", "\"a\r\nb\""},
		{stringType, "a;=b", `"a;=b"`},
		{stringType, "a\xffb", "a\ufffdb"},
	} {
		if got := csvField(t, render.CSVOptions{}, c.typ, c.value); got != c.want {
			t.Errorf("%v: got %.100q, want %.100q", c.typ, got, c.want)
		}
	}
}

func TestCSVGuardsFormulas(t *testing.T) {
	for text, guarded := range map[string]string{
		"=1+2": "'=1+2", "+1+2": "'+1+2", "-A1": "'-A1", "@A1": "'@A1", "＝1": "'＝1",
		"\t=1": "\"'\t=1\"", "\r=1": "\"'\r=1\"", "  =1": `"'  =1"`, "=f(1,2)": `"'=f(1,2)"`, "a=1": "a=1",
		"+4420": "+4420", "-1.5": "-1.5", "-.5": "-.5", "+1.": "+1.", "-2.5E-3": "-2.5E-3", " -1": `" -1"`,
		"-": "'-", "-.": "'-.", "--1": "'--1", "-1e": "'-1e", "-E1": "'-E1", "+44 20": "'+44 20", "-Inf": "'-Inf", "－1": "'－1",
		"-1\n=2": "\"'-1\n=2\"", "-1;=2": `"'-1;=2"`, "-2+3+cmd|x!A0": "'-2+3+cmd|x!A0",
	} {
		schema := &vector.Schema{Fields: []vector.Field{{Name: text, Type: stringType}}}
		want := guarded + "\n" + guarded + "\n"
		if got := csvText(t, render.CSVOptions{}, schema, []any{text}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if got, want := csvText(t, render.CSVOptions{KeepFormulas: true}, schema, []any{text}), strings.ReplaceAll(want, "'", ""); got != want {
			t.Errorf("unguarded: got %q, want %q", got, want)
		}
	}
}

func TestCSVTellsNullFromEmpty(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "a", Type: stringType, Nullable: true}, {Type: stringType, Nullable: true}}}
	if got := csvText(t, render.CSVOptions{}, schema, []any{nil, ""}, []any{nil, nil}); got != "a,\"\"\n,\"\"\n,\n" {
		t.Errorf("got %q", got)
	}
}

func TestCSVForATerminal(t *testing.T) {
	if got := csvField(t, render.CSVOptions{EscapeControls: true}, stringType, "a\x1b[2J\n\u009b\u202e"); got != `a\x1b[2J\n\u009b\u202e` {
		t.Errorf("got %q", got)
	}
}

func TestCSVReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	alphabet := []rune("a é,;\"'\n\t\\=\x00") // no CR, which package csv drops before an LF
	draw := func() (text string) {
		for range rng.IntN(6) {
			text += string(alphabet[rng.IntN(len(alphabet))])
		}
		return text
	}
	for range 500 {
		schema, want := new(vector.Schema), make([][]string, 1+rng.IntN(4))
		rows := make([][]any, len(want)-1)
		for range 1 + rng.IntN(3) {
			for i := range want {
				text := draw()
				if want[i] = append(want[i], text); i == 0 {
					schema.Fields = append(schema.Fields, vector.Field{Name: text, Type: stringType})
				} else {
					rows[i-1] = append(rows[i-1], text)
				}
			}
		}
		text := csvText(t, render.CSVOptions{KeepFormulas: true}, schema, rows...)
		if got, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q reads as %q, %v; want %q", text, got, err, want)
		}
	}
}

// A longestWrite relies on the writer's buffer being written whole.
type longestWrite struct {
	bytes.Buffer
	longest int
}

func (w *longestWrite) Write(p []byte) (int, error) {
	w.longest = max(w.longest, len(p))
	return w.Buffer.Write(p)
}

func TestALongNestedValueIsStreamed(t *testing.T) {
	text := vector.Field{Name: "s", Type: vector.Type{Kind: vector.KindString}}
	schema := &vector.Schema{Fields: []vector.Field{text, {Name: "l", Type: vector.Type{Kind: vector.KindList, Fields: []vector.Field{text}}}, text}}
	rows, err := vector.NewBuilder(schema)
	if err != nil {
		t.Fatal(err)
	}
	const n = 300_000
	var out longestWrite
	lines := render.NewCSV(&out, schema, render.CSVOptions{})
	err = errors.Join(rows.Append("a", slices.Repeat([]any{"x"}, n), "b"), rows.Append("c", []any{}, "d"), lines.Write(rows.Batch()), lines.Flush())
	want := "s,l,s\na,\"[" + strings.Repeat(`""x"",`, n-1) + `""x""]",b` + "\nc,[],d\n"
	if err != nil || out.String() != want || out.longest > 256<<10 {
		t.Errorf("got %.60q, %v, in writes of up to %d bytes", out.String(), err, out.longest)
	}
}
