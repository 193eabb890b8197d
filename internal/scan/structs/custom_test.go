package structs_test

import (
	"errors"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// scanned records what its Scan method was given.
type scanned struct {
	value  any
	called bool
}

func (s *scanned) Scan(value any) error {
	if value == "bad" {
		return errors.New("no such thing")
	}
	*s = scanned{value, true}
	return nil
}

type parsed struct{ text string }

func (p *parsed) UnmarshalText(text []byte) error {
	p.text = string(text)
	return nil
}

func TestScannersAndTextUnmarshalersTakeEveryScalar(t *testing.T) {
	day := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	instant, id := day.Add(1500*time.Millisecond), "01000000-0000-0000-0000-000000000000"
	for _, c := range []struct {
		column         vector.Type
		stored, driver any
		text           string
	}{
		{vector.Type{Kind: vector.KindBool}, true, true, "true"},
		{int32Type, int32(-7), int64(-7), "-7"},
		{int64Type, int64(math.MinInt64), int64(math.MinInt64), "-9223372036854775808"},
		{vector.Type{Kind: vector.KindUint8}, uint8(200), int64(200), "200"},
		{vector.Type{Kind: vector.KindUint64}, uint64(math.MaxUint64), "18446744073709551615", "18446744073709551615"},
		{vector.Type{Kind: vector.KindFloat32}, float32(0.1), float64(float32(0.1)), "0.1"},
		{vector.Type{Kind: vector.KindFloat64}, 2.5e6, 2.5e6, "2500000"},
		{vector.Type{Kind: vector.KindDecimal, Precision: 30, Scale: 2}, vector.NewDecimal(-1050, 2), "-10.50", "-10.50"},
		{stringType, "é", "é", "é"},
		{binaryType, []byte("ab"), []byte("ab"), "ab"},
		{vector.Type{Kind: vector.KindUUID}, [16]byte{1}, id, id},
		{vector.Type{Kind: vector.KindDate}, day, day, "2024-02-29"},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond, UTC: true}, instant, instant, "2024-02-29T00:00:01.5Z"},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}, instant, instant, "2024-02-29T00:00:01.5"},
		{vector.Type{Kind: vector.KindTime, Unit: time.Microsecond}, 61500 * time.Millisecond, "00:01:01.5", "00:01:01.5"},
	} {
		t.Run(c.column.String(), func(t *testing.T) {
			f := columnOf(c.column, c.stored, nil)
			wantValues(t, f, scanned{c.driver, true}, scanned{nil, true})
			wantValues(t, f, &scanned{c.driver, true}, nil)
			wantRows(t, f, optional[scanned]{scanned{c.driver, true}}, optional[scanned]{})
			wantValues(t, f, &parsed{c.text}, nil)
			wantError[plain[parsed]](t, f, 1, "row 1", "cannot hold null")
		})
	}
	wantValues(t, columnOf(int64Type, int64(12)), big.NewInt(12))
}

// doubled shows whether Scan was called, or the underlying type was filled.
type doubled int64

func (d *doubled) Scan(value any) error {
	*d = doubled(2 * value.(int64))
	return nil
}

// sqlArray is like the array types of database drivers, which scan a database's text.
type sqlArray []string

func (*sqlArray) Scan(any) error { return errors.New("not the text of an array") }

func TestWhenScanIsCalled(t *testing.T) {
	wantValues(t, columnOf(int32Type, int32(4)), doubled(8))
	wantValues(t, columnOf(listOf(stringType), list{"a"}, nil), sqlArray{"a"}, nil)
	wantValues(t, columnOf(listOf(stringType), list{"a", nil}), []scanned{{"a", true}, {nil, true}})
	wantValues(t, columnOf(listOf(stringType), list{"a", nil}), scanned{list{"a", nil}, true})

	structs := columnOf(structOf(field("x", int32Type)), object{"x": int32(1)}, nil)
	wantValues(t, structs, scanned{object{"x": int32(1)}, true}, scanned{nil, true})
	wantValues(t, structs, &plain[doubled]{2}, nil) // the field of a null struct is not scanned

	wantError[plain[scanned]](t, columnOf(stringType, "ok", nil, "bad"), 2, "row 2", `cannot hold "bad": no such thing`)
}
