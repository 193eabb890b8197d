package vector_test

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func build(t *testing.T, typ vector.Type, values ...any) vector.Vector {
	t.Helper()
	b := builderOf(t, typ)
	for _, value := range values {
		if err := b.Append(value); err != nil {
			t.Fatal(err)
		}
	}
	return b.Batch().Column(0)
}

func builderOf(t *testing.T, typ vector.Type) *vector.Builder {
	t.Helper()
	b, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{{Name: "c", Type: typ, Nullable: true}}})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func decimal(text string) vector.Decimal {
	d, err := vector.ParseDecimal(text)
	if err != nil {
		panic(err)
	}
	return d
}

func second[A any](_ A, err error) error { return err }

var (
	money   = vector.Type{Kind: vector.KindDecimal, Precision: 15, Scale: 2}
	text    = vector.Type{Kind: vector.KindString}
	numbers = vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: vector.Type{Kind: vector.KindInt8}}}}
)

func TestBuiltRowsReadBack(t *testing.T) {
	for seed := range testfile.Seeds(100) {
		rng := rand.New(rand.NewPCG(seed, 0))
		schema := testfile.RandomSchema(rng)
		b, err := vector.NewBuilder(schema)
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			b.Reset()
			rows := testfile.RandomRows(rng, schema, rng.IntN(150))
			for _, row := range rows {
				// A row that fails at its last column leaves no trace in the others.
				if spoilt := append(slices.Clone(row[:len(row)-1]), struct{}{}); b.Append(spoilt...) == nil {
					t.Fatal("a struct{} was accepted")
				}
				if err := b.Append(row...); err != nil {
					t.Fatal(err)
				}
			}
			var got [][]any
			for row := range b.Batch().Clone().Rows() {
				got = append(got, row.Values())
			}
			if diff := testfile.Diff(rows, got); diff != "" {
				t.Fatalf("seed %d: %s", seed, diff)
			}
		}
	}
}

func TestTypedAccessors(t *testing.T) {
	prices, _ := vector.Values[int64](build(t, money, decimal("-1.5"), nil, decimal("0.070")))
	wide, _ := vector.Values[vector.Int128](build(t, vector.Type{Kind: vector.KindDecimal, Precision: 20}, decimal("-2")))
	days, _ := vector.Values[int32](build(t, vector.Type{Kind: vector.KindDate}, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)))
	if !slices.Equal(prices, []int64{-150, 0, 7}) || wide[0] != (vector.Int128{math.MaxUint64 - 1, math.MaxUint64}) || days[0] != -1 {
		t.Error(prices, wide, days)
	}
	words, _ := build(t, text, "a", nil, "bc").Strings()
	fixed, _ := build(t, vector.Type{Kind: vector.KindFixedBinary, Size: 2}, []byte("ab"), []byte("cd")).Fixed()
	if words.Len() != 3 || words.String(2) != "bc" || cap(words.Bytes(0)) != 1 || fixed.Len() != 2 || string(fixed.Bytes(1)) != "cd" {
		t.Error(words, fixed)
	}
	list := build(t, numbers, []any{int8(1), int8(2)}, nil, []any{int8(3)})
	if offsets, elements, _ := list.List(); !slices.Equal(offsets, []int32{0, 2, 2, 3}) || elements.Validity() != nil || list.Validity()[0] != 0b101 {
		t.Error(offsets, list.Validity())
	}
}

func TestWrongAccessorNamesTheRightOne(t *testing.T) {
	for want, err := range map[string]error{
		`column "c" is decimal(15,2): read it with Values[int64], not Values[float64]`: second(vector.Values[float64](build(t, money))),
		`column "c" is decimal(15,2): read it with Values[int64], not Values[uint64]`:  second(vector.Values[uint64](build(t, money))),
		`column "c" is string: read it with Strings, not Values[int64]`:                second(vector.Values[int64](build(t, text))),
		`column "c" is string: read it with Strings, not Fixed`:                        second(build(t, text).Fixed()),
		`column "c" is string: read it with Strings, not Field`:                        second(build(t, text).Field(0)),
		`column "c" is list<int8 not null>: read it with List, not Bools`:              second(build(t, numbers).Bools()),
		`column "c" is bool: read it with Bools, not Strings`:                          second(build(t, vector.Type{Kind: vector.KindBool}).Strings()),
	} {
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBuilderRefusesWhatATypeCannotHold(t *testing.T) {
	nanos := vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond}
	for _, c := range []struct {
		typ   vector.Type
		value any
	}{
		{money, decimal("0.001")}, {money, decimal("10000000000000")}, {money, 1.5}, {text, []byte("x")},
		{nanos, time.Date(2300, 1, 1, 0, 0, 0, 0, time.UTC)},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}, time.Unix(0, 1)},
		{vector.Type{Kind: vector.KindDate}, time.Unix(1, 0)},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 2}, []byte("abc")},
		{numbers, []any{int8(1), nil}},
		{vector.Type{Kind: vector.KindStruct}, map[string]any{"typo": nil}},
	} {
		if err := builderOf(t, c.typ).Append(c.value); err == nil || !strings.HasPrefix(err.Error(), `column "c": `) {
			t.Errorf("%v in %v: got %v", c.value, c.typ, err)
		}
	}
	for _, typ := range []vector.Type{{}, {Kind: vector.KindList}, {Kind: vector.KindDecimal}, {Kind: vector.KindTime, Unit: time.Hour}} {
		if _, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{{Type: typ}}}); err == nil {
			t.Errorf("the type %v was accepted", typ)
		}
	}
}

func TestDecimalText(t *testing.T) {
	for _, text := range []string{"0", "-0.05", "12.30", "-" + strings.Repeat("9", 76), "0." + strings.Repeat("9", 76), "18446744073709551616"} {
		want, _ := new(big.Rat).SetString(text)
		if d := decimal(text); d.String() != text || d.Rat().Cmp(want) != 0 {
			t.Errorf("%s came back as %v", text, d)
		}
	}
	for _, text := range []string{"", ".", "1.2.3", ".-5", "1e3", "1_0", "1" + strings.Repeat("0", 76)} {
		if d, err := vector.ParseDecimal(text); err == nil {
			t.Errorf("%q was read as %v", text, d)
		}
	}
}

func TestEveryFloat16(t *testing.T) {
	for bits := range 1 << 16 {
		exponent, fraction := bits>>10&31, float64(bits&1023)/1024
		want := math.Ldexp(1+fraction, exponent-15)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -14)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			want = math.NaN()
		}
		want = math.Copysign(want, float64(1-bits>>15*2))
		got := float64(vector.Float16(bits).Float32())
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%04x is %v, want %v", bits, got, want)
		}
	}
}

func TestNumbersInJSON(t *testing.T) {
	const want = `[-12.30,1.5]`
	text, err := json.Marshal([]any{vector.NewDecimal(-1230, 2), vector.Float16(0x3e00)})
	if err != nil || string(text) != want {
		t.Errorf("got %s, %v; want %s", text, err, want)
	}
	var back []vector.Decimal
	if err := json.Unmarshal([]byte(`[-12.30,"0.1",null]`), &back); err != nil || back[0] != vector.NewDecimal(-1230, 2) || back[1].Float64() != 0.1 {
		t.Errorf("got %v, %v", back, err)
	}
}
