package sparktext

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/vector"
)

var testColumns = func() (columns []Column) {
	for i, f := range []vector.Field{
		field("id", longType), field("s", stringType), field("v", doubleType),
		field("home", structOf(field("city", stringType), field("lat", doubleType))),
		field("price", decimalOf(5, 2)), field("day", dateType), field("ts", timestampOf(time.Microsecond, true)),
		field("the key", stringType), field("b", binaryType), field("u", uuidType), field("at", timeType),
		field("ok", vector.Type{Kind: vector.KindBool}), field("a.\nb", longType),
	} {
		columns = append(columns, Column{&f, int64(i)})
	}
	return columns
}()

func parse(t *testing.T, where string) *filter.Predicate {
	t.Helper()
	p, err := filter.Parse(where)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestExpression(t *testing.T) {
	for where, want := range map[string]string{
		"id > 6000":                                  "(id#0L > 6000)",
		"id = 1 AND v < 2 AND s IS NOT NULL":         "(((id#0L = 1) AND (v#2 < 2.0)) AND isnotnull(s#1))",
		"`the key` IN ('a/b', '50%') OR s IS NULL":   "(the key#7 IN (a/b,50%) OR isnull(s#1))",
		"id NOT IN (10, 2, NULL)":                    "NOT id#0L IN (10,2,null)",
		"id BETWEEN 1e3 AND 2000.50":                 "((id#0L >= 1000) AND (id#0L <= 2000.5))",
		"home.city = 'Bern' OR home.lat <=> 1e7":     "((home#3.city = Bern) OR (home#3.lat <=> 1.0E7))",
		"price IN (-2, 1.255, DOUBLE '0.5')":         "price#4 IN (-2.00,1.255,0.50)",
		"price < DOUBLE 'NaN'":                       "(price#4 < NaN)",
		"v IN (FLOAT '0.1', DOUBLE '-Inf')":          "v#2 IN (0.1,-Infinity)",
		"day IN (DATE '2024-02-29', '2024-3-1')":     "day#5 IN (2024-02-29,2024-03-01)",
		"day < TIMESTAMP '2024-02-29 12:00:00'":      "(day#5 < 2024-02-29 12:00:00)",
		"ts IN (DATE '2024-02-29', '2024-3-1 1:00')": "ts#6 IN (2024-02-29 00:00:00,2024-03-01 01:00:00)",
		"at IN ('1:30', TIME '02:00:00.5')":          "at#10 IN (01:30:00,02:00:00.5)",
		"b IN (X'00ff', 'a')":                        "b#8 IN (0x00FF,0x61)",
		"u = X'ab000000000000000000000000000001'":    "(u#9 = ab000000-0000-0000-0000-000000000001)",
		"s IN (X'610a', 'b\x1b')":                    `s#1 IN (a\n,b\x1b)`,
		"`a.\nb` = 1":                                `(a.\nb#12L = 1)`,
		"ok":                                         "(ok#11 = true)",
		"TRUE OR FALSE OR NULL":                      "((true OR false) OR null)",
		"absent = 1 OR home.absent = 2":              "((absent = 1) OR (home#3.absent = 2))",
		"s LIKE 'first%'":                            "StartsWith(s#1, first)",
		"b LIKE '%last'":                             "EndsWith(b#8, last)",
		`s LIKE '%5\%\_\\\d%%'`:                      `Contains(s#1, 5%_\\d)`,
		`s LIKE '5\%'`:                               "(s#1 = 5%)",
		"s LIKE 'a_b%'":                              "s#1 LIKE a_b%",
		"s LIKE 'a%b'":                               "s#1 LIKE a%b",
		"s LIKE '%'":                                 "s#1 LIKE %",
		"s LIKE NULL":                                "s#1 LIKE null",
	} {
		expect(t, Expression(parse(t, where), testColumns), want)
	}
}

func TestFilters(t *testing.T) {
	for _, c := range []struct{ where, data, pushed string }{
		{"TRUE", "[]", "[]"},
		{"FALSE", "[false]", "[AlwaysFalse()]"},
		{
			"s LIKE 'first%' AND id <> 1",
			"[isnotnull(s#1), isnotnull(id#0L), StartsWith(s#1, first), NOT (id#0L = 1)]",
			"[IsNotNull(s), IsNotNull(id), StringStartsWith(s,first), Not(EqualTo(id,1))]",
		}, {
			"v > 1 AND home.city = 'Bern'",
			"[isnotnull(v#2), isnotnull(home#3.city), (v#2 > 1.0), (home#3.city = Bern)]",
			"[IsNotNull(v), IsNotNull(home.city), GreaterThan(v,1.0), EqualTo(home.city,Bern)]",
		}, {
			"price < -2 AND id > 1 AND id IS NOT NULL",
			"[isnotnull(price#4), (price#4 < -2.00), (id#0L > 1), isnotnull(id#0L)]",
			"[IsNotNull(price), LessThan(price,-2.00), GreaterThan(id,1), IsNotNull(id)]",
		}, {
			"id BETWEEN 1 AND 2",
			"[isnotnull(id#0L), (id#0L >= 1), (id#0L <= 2)]",
			"[IsNotNull(id), GreaterThanOrEqual(id,1), LessThanOrEqual(id,2)]",
		}, {
			"id IN (9, 10, 2) OR `the key` IS NULL",
			"[(id#0L IN (9,10,2) OR isnull(the key#7))]",
			"[Or(In(id, [10,2,9]),IsNull(`the key`))]",
		}, {
			"s LIKE '%a' OR s LIKE '%b%' AND id <=> 1 OR s LIKE 'c_'",
			"[isnotnull(s#1), ((EndsWith(s#1, a) OR (Contains(s#1, b) AND (id#0L <=> 1))) OR s#1 LIKE c_)]",
			"[IsNotNull(s), Or(Or(StringEndsWith(s,a),And(StringContains(s,b),EqualNullSafe(id,1))),StringLike(s,c_))]",
		},
	} {
		conjuncts := []*filter.Predicate{parse(t, c.where)}
		expect(t, Filters(conjuncts, testColumns), c.data)
		expect(t, PushedFilters(conjuncts, testColumns), c.pushed)
	}
}

func TestImpliedNotNulls(t *testing.T) {
	for where, want := range map[string]string{
		"a IN (1, 2)":               "a",
		"a NOT BETWEEN 1 AND 2":     "a",
		"a IS NULL":                 "",
		"a <=> 1":                   "a",
		"a <=> NULL":                "",
		"NOT a <=> 1":               "",
		"NOT a <=> NULL":            "a",
		"NULL":                      "",
		"a = 1 OR b = 1":            "",
		"a = 1 OR a IS NULL":        "",
		"a = 1 OR TRUE":             "",
		"NOT (a = 1 OR b IS NULL)":  "a b",
		"NOT (a = 1 AND b IS NULL)": "",
	} {
		var columns []string
		for _, notNull := range impliedNotNulls([]*filter.Predicate{parse(t, where)}) {
			columns = append(columns, notNull.Children()[0].Column())
		}
		if got := strings.Join(columns, " "); got != want {
			t.Errorf("%s implies that %q are not null, want %q", where, got, want)
		}
	}
}

func TestFiltersWithoutSQL(t *testing.T) {
	conjuncts := []*filter.Predicate{
		filter.Func("s", func(vector.Vector, vector.Bitmap) error { return nil }),
		filter.Not(filter.In[int]("id")),
		nil,
	}
	expect(t, Filters(conjuncts, testColumns), "[isnotnull(s#1), UDF(s#1), NOT id#0L IN (), <a predicate is nil or empty>]")
	expect(t, PushedFilters(conjuncts[:2], testColumns), "[IsNotNull(s), Func(s), Not(In(id, []))]")
}

// The time for a literal should not depend on their number.
func BenchmarkLongFilters(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		values, equalities := make([]int, n), make([]*filter.Predicate, n)
		for i := range values {
			values[i], equalities[i] = i, filter.Eq("id", i)
		}
		for _, p := range []*filter.Predicate{filter.In("id", values...), filter.Or(equalities...)} {
			b.Run("op="+string(p.Op())+"/literals="+strconv.Itoa(n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					b.SetBytes(int64(len(PushedFilters([]*filter.Predicate{p}, testColumns))))
				}
			})
		}
	}
}
