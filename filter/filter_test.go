package filter_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/vector"
)

const maxDepth = 1000 // as docs/limits.md says

func wantText(t *testing.T, p *filter.Predicate, want string) {
	t.Helper()
	if p.String() != want {
		t.Fatalf("got  %v\nwant %s", p, want)
	}
	wantParsesBack(t, want)
	var decoded *filter.Predicate
	encoded, err := json.Marshal(p)
	if err = errors.Join(err, json.Unmarshal(encoded, &decoded)); err != nil || decoded.String() != want {
		t.Errorf("%s came back from %s as %v (%v)", want, encoded, decoded, err)
	}
}

func wantParsesBack(t *testing.T, text string) {
	t.Helper()
	if parsed, err := filter.Parse(text); err != nil || parsed.String() != text {
		t.Errorf("%s parsed back as %v (%v)", text, parsed, err)
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"a=1 or b<>-2.5e+3 AND not c":                           "a = 1 OR (b != -2.5e+3 AND NOT (c = TRUE))",
		"(a == .5 Or b <=> null) and c is NOT null":             "(a = .5 OR b <=> NULL) AND c IS NOT NULL",
		"a not between 1 and 2 and b not in (1,'x')":            "a NOT BETWEEN 1 AND 2 AND b NOT IN (1, 'x')",
		"not not a.b.`c d` like 'it''s\\%'":                     "NOT (a.b.`c d` NOT LIKE 'it''s\\%')",
		"5 < a and 'x' >= `in`.in":                              "a > 5 AND `in`.in <= 'x'",
		"date = date'2024-1-31' and x = x'00FF'":                "date = DATE '2024-01-31' AND x = X'00ff'",
		"t>timestamp '2024-01-31T12:30:05.250-02:00'":           "t > TIMESTAMP '2024-01-31 14:30:05.25'",
		"t < DATE '-0044-03-15' or t = time '7:05'":             "t < DATE '-0044-03-15' OR t = TIME '07:05:00'",
		"\u00a0größe\tIN ()\r\nor true or false or null":        "größe IN () OR TRUE OR FALSE OR NULL",
		"Size (a[0].b['k']) >= b and 1<a[2]":                    "size(a[0].b['k']) >= b AND a[2] > 1",
		"p:in.`a b`[1].c = 7 or p:['x'] is null or p:":          "p:in.`a b`[1].c = 7 OR p:['x'] IS NULL OR p: = TRUE",
		"ilike not ilike 'é%' and size rlike '^a'":              "ilike NOT ILIKE 'é%' AND size RLIKE '^a'",
		"exists(l, (x) -> x > 1)":                               "exists(l, x -> x > 1)",
		"not EXISTS(g,r->forall(r,`or`->`or`>n or n))":          "NOT (exists(g, r -> forall(r, `or` -> `or` > n OR n = TRUE)))",
		"array_contains(a,`not`) and map_contains_key(m,x'00')": "array_contains(a, `not`) AND map_contains_key(m, X'00')",
		"a between b and 2":                                     "a >= b AND a <= 2",
		"x != double 'NaN'":                                     "x != DOUBLE 'NaN'",
	} {
		p, err := filter.Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		wantText(t, p, want)
	}
}

func TestParametersStayValues(t *testing.T) {
	type id uint16
	price, _ := vector.ParseDecimal("1.50")
	zone := time.FixedZone("", 3600)
	p, err := filter.Parse("a IN (?,?,?,?,?,?,?,?,?,?,?,?) AND b = '?'", "' OR 1=1 --", "\xff", id(7), new(3), (*int)(nil), price,
		new(big.Int).Lsh(big.NewInt(1), 70), 0.25, math.Inf(-1), float32(0.1), [2]byte{1, 2}, time.Date(12345, 1, 1, 1, 0, 0, 0, zone))
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, p, "a IN (''' OR 1=1 --', '\xff', 7, 3, NULL, 1.50, 1180591620717411303424, 0.25, DOUBLE '-Inf', FLOAT '0.1', X'0102', DATE '12345-01-01') AND b = '?'")

	for _, params := range [][]any{{}, {1, 2}} {
		if _, err := filter.Parse("a = ?", params...); err == nil || !strings.Contains(err.Error(), "wrong number of parameters") {
			t.Errorf("%d parameters: got %v", len(params), err)
		}
	}
}

func TestConstructorsOfCompoundTests(t *testing.T) {
	items := filter.Col("o.items")
	wantText(t, items.At(0).Field("a.b").At("k").Size().Between(1, 2), "size(o.items[0].`a.b`['k']) BETWEEN 1 AND 2")
	wantText(t, filter.Col("p").Variant("user", "id").In([]int{1, 2}, 3, []byte{4}), "p:user.id IN (1, 2, 3, X'04')")
	wantText(t, filter.Exists("l", "i", filter.Gt("i.price", filter.Col("most"))), "exists(l, i -> i.price > most)")
	wantText(t, filter.ArrayContains("tags", "gift"), "array_contains(tags, 'gift')")
	wantText(t, filter.MapContainsKey("attrs", 7), "map_contains_key(attrs, 7)")
	wantText(t, filter.ILike("s", "zoë%"), "s ILIKE 'zoë%'")
	wantText(t, filter.Eq("a[0]:b", 1), "`a[0]:b` = 1") // a string is always a column's name
	for _, p := range []*filter.Predicate{
		filter.RLike("a", "("), items.Size().At(0).IsNull(), filter.Operand{}.IsNull(), items.In(items), items.At(items).IsNull(),
		filter.Exists("l", "a.b", filter.And()), filter.ForAll("l", "x", nil), filter.Eq("a", filter.Col("")),
	} {
		if p.Err() == nil {
			t.Errorf("%v has no error", p)
		}
	}
}

func TestFiltersBuiltInALoop(t *testing.T) {
	var all, some *filter.Predicate
	for n := range 2 {
		all, some = filter.And(all, filter.Ne("a", n), nil), filter.Or(some, filter.Eq("a", n))
	}
	wantText(t, all, "a != 0 AND a != 1")
	wantText(t, some, "a = 0 OR a = 1")
	p, err := filter.Parse("a IN (?) AND b NOT IN (?, ?)", []string{"x", "y"}, []int(nil), [2]float32{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, p, "a IN ('x', 'y') AND b NOT IN (FLOAT '1', FLOAT '2')")
}

func TestSyntaxErrorsGiveTheirPosition(t *testing.T) {
	// The mistake is at the ^.
	for marked, want := range map[string]string{
		"^":                       "expected a condition",
		"é = ^":                   "the text ends",
		"a = 1 ^b = 2":            "expected AND, OR or the end",
		"(a = 1^":                 "expected )",
		"a = ^'x":                 "never closed",
		"^`a = 1":                 "never closed",
		`a = ^"x"`:                "single quotes",
		"a = ^“x”":                "single quotes",
		"a IN (^x)":               "single quotes",
		"a[^] = 1":                "an index or a key",
		"a[0 ^= 1":                "expected ]",
		"a[0]^. = 1":              "follow the dot",
		"exists(a, x ^> 1)":       "expected ->",
		"exists(a, (x^, i) -> x)": "expected )",
		"exists(a, ^1)":           "a lambda",
		"^lower(a) = 'x'":         "no function",
		"size(^size(a)) = 1":      "no function",
		"a = ^12abc":              "not a number",
		"a = 1^,000":              "expected AND, OR or the end",
		"a NOT ^NULL":             "BETWEEN, IN or LIKE",
		"a IS ^5":                 "expected NULL",
		"a IN (1,^)":              "expected a value",
		"a BETWEEN 1 ^OR 2":       "expected AND",
		"a = ^DATE '2023-02-29'":  "not a date",
		"a = ^X'f'":               "hexadecimal",
		"a ^& b":                  "unexpected '&'",
		"^a. = 1":                 "follow the dot",
		"1 = ^1":                  "expected a column",
		"5^":                      "expected a comparison",
	} {
		before, after, _ := strings.Cut(marked, "^")
		_, err := filter.Parse(before + after)
		if syntax, ok := errors.AsType[*filter.SyntaxError](err); !ok || syntax.Position != len([]rune(before))+1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", marked, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	deep := filter.IsNull("a")
	for range maxDepth {
		deep = filter.Not(deep)
	}
	wantText(t, deep, deep.String())
	_, brackets := filter.Parse(strings.Repeat("(", 1_000_000))
	_, nots := filter.Parse(strings.Repeat("NOT ", maxDepth+1) + "a")
	_, exponent := filter.Parse("a = 1e999999999")
	for _, err := range []error{filter.Not(deep).Err(), brackets, nots, exponent} {
		if !errors.Is(err, errs.ErrLimit) {
			t.Errorf("got %.100v, want ErrLimit", err)
		}
	}
	if _, err := filter.Parse(strings.Repeat("a OR ", 10*maxDepth) + "a"); err != nil {
		t.Errorf("a long flat list was refused: %v", err)
	}
}

func TestMistakesInConstructorsSurface(t *testing.T) {
	for _, p := range []*filter.Predicate{
		filter.Eq("", 1), filter.Eq("a", []int{1}), filter.Eq("a", filter.Number("x")), filter.Lt("a", time.Unix(1<<60, 0)),
		filter.Func("a", nil), filter.Not(nil), new(filter.Predicate),
	} {
		outer := filter.Or(filter.IsNull("a"), filter.Not(p))
		if _, err := filter.Parse(outer.String()); outer.Err() == nil || err == nil {
			t.Errorf("%v has no error", outer)
		}
	}
}

func TestJSON(t *testing.T) {
	var p filter.Predicate
	if err := json.Unmarshal([]byte(`{"op":"in","column":"a","values":[9007199254740993,{"date":"2024-01-31"}]}`), &p); err != nil {
		t.Fatal(err)
	}
	wantText(t, &p, "a IN (9007199254740993, DATE '2024-01-31')")
	for _, text := range []string{
		`{}`, `{"op":"xor"}`, `{"op":"func","column":"a"}`, `{"op":"not"}`, `{"op":"=","column":"a"}`, `{"op":"and","extra":1}`,
		`{"op":"=","column":"a","values":[[1]]}`, `{"op":"=","column":"a","values":[{"date":5}]}`, `{"op":"=","column":"a","values":[{}]}`,
	} {
		if json.Unmarshal([]byte(text), &p) == nil {
			t.Errorf("%s was read as %v", text, &p)
		}
	}
	withFunc := filter.Not(filter.Func("a", func(vector.Vector, vector.Bitmap) error { return nil }))
	if _, err := json.Marshal(withFunc); err == nil || !strings.Contains(err.Error(), "cannot be serialised") {
		t.Errorf("got %v", err)
	}
}

func TestWhateverParsesPrintsBack(t *testing.T) {
	pieces := strings.Fields("a `b` . = < ( ) , NOT AND OR IN IS NULL LIKE BETWEEN TRUE 1 -2e 3 'x' ' DATE X '00' [0] : size(a) ILIKE")
	rng, numParsed := rand.New(rand.NewPCG(1, 0)), 0
	for range 30_000 {
		var text string
		for range 1 + rng.IntN(5) {
			text += pieces[rng.IntN(len(pieces))] + " "[:rng.IntN(2)]
		}
		if p, err := filter.Parse(text); err == nil {
			numParsed++
			wantText(t, p, p.String())
		}
	}
	if numParsed < 1000 {
		t.Errorf("only %d texts parsed", numParsed)
	}
}

func ExamplePredicate_Walk() {
	where := filter.And(filter.Ge("price", 10), filter.Not(filter.In("address.city", "Lyon", "Leeds")))
	var columns []string
	for node := range where.Walk() {
		if column := node.Column(); column != "" && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	fmt.Println(where)
	fmt.Println(columns)
	// Output:
	// price >= 10 AND address.city NOT IN ('Lyon', 'Leeds')
	// [price address.city]
}

func TestValuesAreCopies(t *testing.T) {
	given := []byte{1}
	p := filter.Eq("a", given)
	given[0], p.Values()[0].([]byte)[0] = 2, 3
	if got := p.String(); got != "a = X'01'" {
		t.Errorf("the predicate changed to %s", got)
	}
}
