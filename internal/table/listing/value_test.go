package listing_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

func TestInference(t *testing.T) {
	const noon = "2024-01-02 12%3A00%3A00"
	for want, cases := range map[string][]string{
		"int32":              {"0", "-2147483648", "1|" + null},
		"int64":              {"2147483648", "1|3000000000|" + null},
		"decimal(19,0)":      {"9999999999999999999|3000000000|1"},
		"decimal(20,0)":      {"1|12345678901234567890|-7"},
		"decimal(38,0)":      {strings.Repeat("9", 38)},
		"float64":            {"1.5", "-0.25|2|3000000000"},
		"bool":               {"true|false|" + null, "True|False", "FALSE"},
		"date":               {"2024-02-29|" + null},
		"timestamp(us, UTC)": {noon, noon + ".5|" + noon + ".123456", "2024-01-02 12:00:00"},
		"string": {
			null, "", "null", "01234", "1|007", "1.10", "1.1|2.0", "1d", "1e3", "+4420", "1.", ".5", "00.5", "NaN", "Infinity", "0x10", "1_000", "1 ",
			"0.1000000000000000055", "9007199254740993|1.5", strings.Repeat("9", 39), "true|False", "tRue", "true|1",
			"2023-02-29", "2024-1-1", "12%3A00%3A00", noon + ".250", noon + ".1234567", noon + "|2024-01-01", "1|2024-01-01",
		},
	} {
		for _, values := range cases {
			// The order of the directories must not matter, so each value comes first once.
			texts := strings.Split(values, "|")
			for first := range texts {
				var roots []string
				tree := map[string]int{}
				for _, text := range slices.Concat(texts[first:], texts[:first]) {
					roots = append(roots, "t/k="+text)
					tree["t/k="+text] = 1
				}
				d := must(open(t.Context(), newFlatFS(tree), roots, listing.Options{BasePath: "t"}, nil))
				check(t, values, d.columns(), "k: "+want)
				must(d.describe(must(d.files(t.Context(), nil))))
			}
		}
	}
}

func TestCalendarKeysMayBePadded(t *testing.T) {
	d := must(open(t.Context(), treeOf("t/Month=01/week=05/day=007/hour=00/minute=09/second=01/year=0024/shop=01/f"), []string{"t"}, listing.Options{}, nil))
	check(t, "columns", d.columns(), "Month: int32; week: int32; day: int32; hour: int32; minute: int32; second: int32; year: string; shop: string")
}

func TestAnInferredTypeRefusesAValueThatItWouldChange(t *testing.T) {
	d := must(open(t.Context(), treeOf("t/k=1/f"), []string{"t"}, listing.Options{}, nil))
	for name, fits := range map[string]bool{"k=22": true, "K=" + null: true, "k=007": false, "k=+1": false, "k=3000000000": false, "k=": false, "j=1": false} {
		pair, _ := listing.ParsePair(name)
		_, err := d.ValuesOf([]listing.Pair{pair})
		check(t, name, errors.Is(err, listing.ErrNotInSample), !fits)
	}
}

func TestParseValue(t *testing.T) {
	const refused = ""
	for _, c := range []struct {
		typ   vector.Type
		wants map[string]string
	}{
		{vector.Type{Kind: vector.KindBool}, map[string]string{"TRUE": "true", "false": "false", "maybe": refused}},
		{vector.Type{Kind: vector.KindInt8}, map[string]string{"-128": "-128", "007": "7", "128": refused, "1.5": refused}},
		{vector.Type{Kind: vector.KindUint64}, map[string]string{"+18446744073709551615": "18446744073709551615", "-1": refused}},
		{vector.Type{Kind: vector.KindFloat32}, map[string]string{"0.1f": "0.1", "-NaN": "NaN", "Infinity": "+Inf", "-inf": "-Inf", "nan": "NaN", "0x10": refused}},
		{vector.Type{Kind: vector.KindDecimal, Precision: 5, Scale: 2}, map[string]string{
			"-1.5": "-1.50", "1.2300": "1.23", "9e2": "900.00", "100e-4": "0.01", "0e-99": "0.00",
			"1e3": refused, "0.001": refused, "1e-9999": refused, "-": refused,
		}},
		{vector.Type{Kind: vector.KindDate}, map[string]string{
			"2024-2-9": "2024-02-09 00:00:00 +0000 UTC", "2024-02-09 01:00": refused, "999999999-01-01": refused,
		}},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}, map[string]string{
			"2024-02-09T01:00:00.25+01": "2024-02-09 00:00:00.25 +0000 UTC", "2024-02-09 01:00:00.0001": refused,
		}},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Nanosecond}, map[string]string{"3000-01-01": refused}},
		{vector.Type{Kind: vector.KindTime, Unit: time.Millisecond}, map[string]string{"12:30": "12h30m0s", "12:30:00.0001": refused}},
		{vector.Type{Kind: vector.KindBinary}, map[string]string{"ab": "[97 98]"}},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 2}, map[string]string{"ab": "[97 98]", "a": refused}},
		{vector.Type{Kind: vector.KindUUID}, map[string]string{
			"00010203-0405-0607-0809-0A0b0c0d0e0f": "[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]", "0001": refused,
		}},
	} {
		builder := must(vector.NewBuilder(&vector.Schema{Fields: []vector.Field{{Name: "k", Type: c.typ}}}))
		check(t, "null", must(listing.ParseValue(nil, &c.typ)), nil)
		for text, want := range c.wants {
			value, err := listing.ParseValue(&text, &c.typ)
			if want == refused {
				checkError(t, err, text, c.typ.String())
				continue
			}
			check(t, text, fmt.Sprint(must(value, err)), want)
			check(t, "appending "+text, builder.Append(value), nil)
		}
	}
}
