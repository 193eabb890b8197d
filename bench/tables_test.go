package bench

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

var (
	boolType      = vector.Type{Kind: vector.KindBool}
	int32Type     = vector.Type{Kind: vector.KindInt32}
	int64Type     = vector.Type{Kind: vector.KindInt64}
	float32Type   = vector.Type{Kind: vector.KindFloat32}
	float64Type   = vector.Type{Kind: vector.KindFloat64}
	stringType    = vector.Type{Kind: vector.KindString}
	dateType      = vector.Type{Kind: vector.KindDate}
	moneyType     = vector.Type{Kind: vector.KindDecimal, Precision: 15, Scale: 2}
	timestampType = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}
)

const (
	plain      = testfile.Plain
	dictionary = testfile.RLEDictionary
)

var words = bytes.Fields([]byte(`a about account after along among before beside bold careful
	carton crate customs daily deliver deposit dock early even express final fragile freight idle
	invoice late order package pallet pending quick quiet regular request return route seal ship
	slow special steady the under unusual urgent warehouse weigh with`))

// text draws words up to a length between shortest and longest.
func (t *table) text(shortest, longest int) func(int) []byte {
	return func(int) []byte {
		length := shortest + t.IntN(longest-shortest+1)
		text := make([]byte, 0, length+16)
		for len(text) < length {
			text = append(append(text, words[t.IntN(len(words))]...), ' ')
		}
		return text[:length]
	}
}

// oneOf draws from a list with commas.
func (t *table) oneOf(list string) func(int) []byte {
	choices := bytes.Split([]byte(list), []byte(","))
	return func(int) []byte { return choices[t.IntN(len(choices))] }
}

func (t *table) int32s(from, to int32) func(int) int32 {
	return func(int) int32 { return from + t.Int32N(to-from+1) }
}

func (t *table) int64s(from, to int64) func(int) int64 {
	return func(int) int64 { return from + t.Int64N(to-from+1) }
}

func (t *table) normal(int) float64 { return t.NormFloat64() }

// lineitem has the columns of the largest table of TPC-H, and about their numbers of distinct values.
func lineitem(t *table) {
	flat(t, "l_orderkey", int64Type, plain, func(row int) int64 { return int64(row &^ 3) })
	flat(t, "l_partkey", int64Type, plain, t.int64s(1, 200_000))
	flat(t, "l_suppkey", int64Type, dictionary, t.int64s(1, 10_000))
	flat(t, "l_linenumber", int32Type, dictionary, t.int32s(1, 7))
	flat(t, "l_quantity", moneyType, dictionary, func(int) int64 { return 100 + 100*t.Int64N(50) })
	flat(t, "l_extendedprice", moneyType, plain, t.int64s(90_000, 10_500_000))
	flat(t, "l_discount", moneyType, dictionary, t.int64s(0, 10))
	flat(t, "l_tax", moneyType, dictionary, t.int64s(0, 8))
	flat(t, "l_returnflag", stringType, dictionary, t.oneOf("A,N,R"))
	flat(t, "l_linestatus", stringType, dictionary, t.oneOf("F,O"))
	for _, name := range []string{"l_shipdate", "l_commitdate", "l_receiptdate"} {
		flat(t, name, dateType, dictionary, t.int32s(8035, 10_591))
	}
	flat(t, "l_shipinstruct", stringType, dictionary, t.oneOf("DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN"))
	flat(t, "l_shipmode", stringType, dictionary, t.oneOf("AIR,FOB,MAIL,RAIL,REG AIR,SHIP,TRUCK"))
	flat(t, "l_comment", stringType, plain, t.text(10, 43))
}

// nullable has scattered nulls: few, half and most.
func nullable(t *table) {
	for _, share := range []float64{0.05, 0.5, 0.95} {
		suffix := fmt.Sprintf("_%.0f", 100*share)
		sparse(t, "flag"+suffix, boolType, plain, share, func(int) bool { return t.IntN(2) == 0 })
		sparse(t, "code"+suffix, int32Type, dictionary, share, t.int32s(0, 999))
		sparse(t, "measure"+suffix, float64Type, plain, share, t.normal)
		sparse(t, "region"+suffix, stringType, dictionary, share, t.oneOf("north,south,east,west"))
	}
}

func longStrings(t *table) {
	flat(t, "title", stringType, plain, t.text(20, 80))
	flat(t, "body", stringType, plain, t.text(0, 800))
}

func deltas(t *table) {
	flat(t, "id", int64Type, testfile.DeltaBinaryPacked, func(row int) int64 { return int64(row) })
	flat(t, "time", timestampType, testfile.DeltaBinaryPacked, func(row int) int64 { return 1.7e15 + 1e6*int64(row) + t.Int64N(1e6) })
	flat(t, "count", int32Type, testfile.DeltaBinaryPacked, t.int32s(0, 5000))
	flat(t, "note", stringType, testfile.DeltaLengthByteArray, t.text(5, 40))
	flat(t, "key", stringType, testfile.DeltaByteArray, func(row int) []byte { return fmt.Appendf(nil, "customers/%06d/orders/%d", row/10, row%10) })
}

func splits(t *table) {
	flat(t, "signal", float32Type, testfile.ByteStreamSplit, func(row int) float32 { return float32(math.Sin(float64(row) / 1000)) })
	flat(t, "noise", float64Type, testfile.ByteStreamSplit, t.normal)
	flat(t, "level", int32Type, testfile.ByteStreamSplit, t.int32s(0, 100_000))
	flat(t, "offset", int64Type, testfile.ByteStreamSplit, t.int64s(0, 1<<40))
}

// nested has a list, a map and a struct.
func nested(t *table) {
	var samples leafBuilder[int64]
	var keys leafBuilder[[]byte]
	var counts leafBuilder[int32]
	var x, y leafBuilder[float64]
	for row := range t.numRows {
		samples.list(t.IntN(9), t.int64s(0, 1<<32))
		numEntries := t.IntN(5)
		keys.list(numEntries, func(i int) []byte { return words[(row+i)%len(words)] })
		counts.list(numEntries, t.int32s(0, 99))
		if t.IntN(10) == 0 {
			x.absent(0, 0)
			y.absent(0, 0)
		} else {
			x.present(0, 1, t.Float64())
			y.present(0, 1, t.Float64())
		}
	}
	required := func(name string, typ vector.Type) testfile.Node { return testfile.Leaf(testfile.Required, name, typ) }
	list := testfile.Group(testfile.Repeated, "list", required("element", int64Type))
	entries := testfile.Group(testfile.Repeated, "key_value", required("key", stringType), required("value", int32Type))
	point := testfile.Group(testfile.Optional, "point", required("x", float64Type), required("y", float64Type))
	t.add("samples", testfile.ListGroup(testfile.Optional, "samples", list), plain, samples.column())
	t.add("counts", testfile.MapGroup(testfile.Optional, "counts", entries), dictionary, keys.column(), counts.column())
	t.add("point", point, plain, x.column(), y.column())
}

// wide has 1,000 columns, so that the footer and the set-up of each column count.
func wide(t *table) {
	for i := range 500 {
		flat(t, fmt.Sprint("code", i), int32Type, dictionary, t.int32s(0, 99))
		flat(t, fmt.Sprint("measure", i), float64Type, plain, t.normal)
	}
}
