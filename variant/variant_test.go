package variant_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/variant"
)

const (
	noNames = "\x01\x00\x00"
	namesAB = "\x01\x02\x00\x01\x02ab"
	// {"a": [7, "hi"], "b": null}
	sample = "\x02\x02\x00\x01\x00\x0a\x0b" + "\x03\x02\x00\x02\x05\x0c\x07\x09hi" + "\x00"
)

func parse(t testing.TB, metadata, value string) variant.Value {
	t.Helper()
	v, err := variant.New([]byte(metadata), []byte(value))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestRandomVariantsReadBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		model, encoder := testfile.RandomVariant(rng, 4, nil), testfile.NewVariantEncoder(rng)
		encoded := encoder.Encode(model)
		v := parse(t, string(encoder.Metadata), string(encoded)+"spare")
		if diff := testfile.Diff([][]any{{testfile.Comparable(model)}}, [][]any{{testfile.Comparable(v.Clone())}}); diff != "" {
			t.Fatal(diff)
		}
		if _, value := v.Encoded(); !bytes.Equal(value, encoded) {
			t.Fatalf("got %x, want %x", value, encoded)
		}
		if _, err := variant.New(encoder.Metadata, encoded[:rng.IntN(len(encoded))]); !errors.Is(err, reader.ErrCorrupt) {
			t.Fatalf("a part of %x gives %v", encoded, err)
		}
	}
}

func TestJSON(t *testing.T) {
	for value, want := range map[string]string{
		sample:                                 `{"a":[7,"hi"],"b":null}`,
		"\x08":                                 `false`,
		"\x10\x00\x80":                         `-32768`,
		"\x20\x03\xfb\xff\xff\xff":             `-0.005`,
		"\x38\xcd\xcc\xcc\x3d":                 `0.1`,
		"\x38\x00\x00\xc0\x7f":                 `"NaN"`,
		"\x2c\xff\xff\xff\xff":                 `"1969-12-31"`,
		"\x30\x01\x00\x00\x00\x00\x00\x00\x00": `"1970-01-01T00:00:00.000001Z"`,
		"\x4c\x01\x00\x00\x00\x00\x00\x00\x00": `"1970-01-01T00:00:00.000000001"`,
		"\x44\x40\x42\x0f\x00\x00\x00\x00\x00": `"00:00:01"`,
		"\x3c\x02\x00\x00\x00hi":               `"aGk="`,
		"\x0d\"\x1b\xff":                       `"\"\u001b` + "\ufffd\"",
	} {
		if got := parse(t, namesAB, value).String(); got != want {
			t.Errorf("%q: got %s, want %s", value, got, want)
		}
	}
}

func TestTheZeroValueIsNull(t *testing.T) {
	var v variant.Value
	if _, err := variant.New(v.Encoded()); err != nil || v.Kind() != variant.KindNull || v.String() != "null" || v.Len() != 0 {
		t.Errorf("got %v of kind %v: %v", v, v.Kind(), err)
	}
}

func second[T any](_ T, ok bool) bool { return ok }

func TestAccessorsOfAnotherKindReportFalse(t *testing.T) {
	v := parse(t, namesAB, sample)
	_, _, isDecimal := v.Decimal()
	answers := []bool{
		second(v.Bool()), second(v.Int()), second(v.Float()), isDecimal, second(v.Text()), second(v.Bytes()), second(v.UUID()),
		second(v.Time()), second(v.TimeOfDay()), second(v.Index(0)), second(v.Field("A")), len(slices.Collect(v.Elements())) > 0,
	}
	if i := slices.Index(answers, true); i >= 0 {
		t.Errorf("accessor %d takes an object", i)
	}
}

func TestPaths(t *testing.T) {
	v := parse(t, namesAB, sample)
	for text, want := range map[string]string{
		"$": v.String(), "$.a[1]": `"hi"`, "a[0]": "7", `['b']`: "null", `$["a"][0]`: "7",
		"$.c": "", "$.a[2]": "", "$[0]": "", "$.a.a": "", "$['a.b']": "",
	} {
		path, err := variant.ParsePath(" " + text + "\n")
		if got, ok := v.Get(path); err != nil || ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s: got %v, %v, %v; want %s", text, got, ok, err, want)
		}
	}
	for _, text := range []string{"", "$a", "$.", "$.a[", "$[-1]", "$[*]", "$.*", "$..a", "$['a", "$[99999999999]", "$.a b"} {
		if _, err := variant.ParsePath(text); err == nil {
			t.Errorf("%q is taken for a path", text)
		}
	}
}

// nested returns arrays within arrays, each of which has its element so many times over, in the same bytes.
func nested(depth, copies int) string {
	value := "\x00"
	for range depth {
		size := len(value)
		value = "\x07" + string([]byte{byte(copies)}) + strings.Repeat("\x00\x00", copies) + string([]byte{byte(size), byte(size >> 8)}) + value
	}
	return value
}

func TestInvalidVariants(t *testing.T) {
	parse(t, "\x01\x00", nested(1000, 1))
	for name, c := range map[string]struct {
		metadata, value string
		kind            error
	}{
		"no metadata":       {"", "\x00", reader.ErrCorrupt},
		"version 2":         {"\x02\x00\x00", "\x00", reader.ErrUnsupported},
		"too few offsets":   {"\xc1\xff\xff\xff\xff", "\x00", reader.ErrCorrupt},
		"falling offsets":   {"\x01\x02\x00\x02\x01ab", "\x00", reader.ErrCorrupt},
		"a cut name":        {"\x01\x01\x00\x02a", "\x00", reader.ErrCorrupt},
		"no value":          {noNames, "", reader.ErrCorrupt},
		"an unknown type":   {noNames, "\x54", reader.ErrUnsupported},
		"a long string":     {noNames, "\x40\xff\xff\xff\xffa", reader.ErrCorrupt},
		"a scale of 39":     {noNames, "\x20\x27\x00\x00\x00\x00", reader.ErrCorrupt},
		"a huge count":      {noNames, "\x1f\xff\xff\xff\xff", reader.ErrCorrupt},
		"an unknown name":   {noNames, "\x02\x01\x00\x00\x01\x00", reader.ErrCorrupt},
		"one name twice":    {"\x01\x02\x00\x01\x02aa", "\x02\x02\x00\x01\x00\x01\x02\x00\x00", reader.ErrCorrupt},
		"a part at the end": {noNames, "\x03\x01\x01\x01\x00", reader.ErrCorrupt},
		"shared parts":      {noNames, nested(200, 2), reader.ErrCorrupt},
		"too deep":          {noNames, nested(1001, 1), reader.ErrLimit},
	} {
		if _, err := variant.New([]byte(c.metadata), []byte(c.value)); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), "variant") {
			t.Errorf("%s: got %v, want %v", name, err, c.kind)
		}
	}
}

func TestWalkingAllocatesNothing(t *testing.T) {
	v := parse(t, namesAB, sample)
	path, _ := variant.ParsePath("$.a[0]")
	var got int64
	allocs := testing.AllocsPerRun(10, func() {
		part, _ := v.Get(path)
		got, _ = part.Int()
	})
	if got != 7 || allocs > 0 {
		t.Errorf("got %d, with %v allocations", got, allocs)
	}
}

// FuzzVariant checks that whatever New accepts can be walked whole, and prints as JSON.
func FuzzVariant(f *testing.F) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		encoder := testfile.NewVariantEncoder(rng)
		if value := encoder.Encode(testfile.RandomVariant(rng, 3, nil)); len(encoder.Metadata)+len(value) < 400 {
			f.Add(encoder.Metadata, value)
		}
	}
	f.Fuzz(func(t *testing.T, metadata, value []byte) {
		v, err := variant.New(metadata, value)
		if err != nil {
			if !strings.Contains(err.Error(), "variant") {
				t.Fatal(err)
			}
			return
		}
		again, err := variant.New(v.Encoded())
		if err != nil || !json.Valid(v.AppendJSON(nil)) {
			t.Fatalf("%v: %v", v, err)
		}
		if diff := testfile.Diff([][]any{{testfile.Comparable(v)}}, [][]any{{testfile.Comparable(again)}}); diff != "" {
			t.Fatal(diff)
		}
	})
}
