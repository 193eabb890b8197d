package structs_test

import (
	"database/sql"
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestIntegersFitOrFail(t *testing.T) {
	type level uint8
	numbers := columnOf(int64Type, int64(127), int64(255), int64(-1), int64(5e9))
	wantValues[int64](t, numbers, 127, 255, -1, 5e9)
	wantValues[float64](t, numbers, 127, 255, -1, 5e9)
	wantError[plain[int8]](t, numbers, 1, "row 1,", "cannot hold 255")
	wantError[plain[level]](t, numbers, 2, "row 2,", "cannot hold -1")
	wantError[plain[uint64]](t, numbers, 2, "cannot hold -1")
	wantError[plain[int32]](t, numbers, 3, `row 3, column "x": field plain[int32].X (int32) cannot hold 5000000000`)
	wantError[plain[int64]](t, columnOf(vector.Type{Kind: vector.KindUint64}, uint64(1<<63-1), uint64(1<<63)), 1, "9223372036854775808")
	wantError[plain[float32]](t, columnOf(int32Type, int32(-1<<24), int32(1<<24+1)), 1, "16777217")
	wantError[plain[float64]](t, columnOf(int64Type, int64(math.MinInt64), int64(1<<53-1), int64(math.MaxInt64)), 2, "row 2,")
	wantError[plain[string]](t, numbers, 0, `cannot take column "x" of type int64`)
	wantError[plain[bool]](t, numbers, 0, "cannot take")
	wantError[plain[vector.Float16]](t, numbers, 0, "cannot take")
	wantError[plain[int32]](t, columnOf(stringType), 0, "cannot take") // even with no row
}

func TestFloatsAreExact(t *testing.T) {
	doubles := columnOf(vector.Type{Kind: vector.KindFloat64}, 0.5, math.Inf(-1), math.NaN(), 0.1)
	wantError[plain[float32]](t, doubles, 3, "cannot hold 0.1")
	wantError[plain[int64]](t, doubles, 0, "cannot take")
	wantValues(t, columnOf(vector.Type{Kind: vector.KindFloat32}, float32(0.1)), float64(float32(0.1)))
	wantValues[float32](t, columnOf(vector.Type{Kind: vector.KindFloat16}, vector.Float16(0xc100)), -2.5)
}

func decimals(precision, scale int, texts ...string) *reader.File {
	values := make(list, len(texts))
	for i, text := range texts {
		values[i] = must(vector.ParseDecimal(text))
	}
	return columnOf(vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}, values...)
}

type cents[T any] struct {
	X T `parquet:"x,decimal(2:15)"`
}

func TestDecimals(t *testing.T) {
	for _, precision := range []int{15, 38, 76} {
		prices := decimals(precision, 2, "12.34", "-1.29", "50000000.00")
		wantValues(t, prices, 12.34, -1.29, 5e7)
		wantValues(t, prices, "12.34", "-1.29", "50000000.00")
		wantRows(t, prices, cents[int64]{1234}, cents[int64]{-129}, cents[int64]{5e9})
		wantRows(t, prices, cents[[]byte]{[]byte{4, 0xd2}}, cents[[]byte]{[]byte{0xff, 0x7f}}, cents[[]byte]{[]byte{1, 0x2a, 5, 0xf2, 0}})
		wantError[cents[int32]](t, prices, 2, "row 2,", "cannot hold 50000000.00")
		wantError[cents[uint64]](t, prices, 1, "cannot hold -1.29")
		wantError[cents[[4]byte]](t, prices, 2, "row 2,")
		wantError[plain[int64]](t, prices, 0, "needs the tag option decimal(2:"+strconv.Itoa(precision)+")")
		wantError[plain[float32]](t, prices, 0, "cannot take")
		if rows := must(readAll[plain[big.Rat]](t, prices)); rows[1].X.Cmp(big.NewRat(-129, 100)) != 0 {
			t.Errorf("got %v, want -1.29", &rows[1].X)
		}
	}
	wantRows(t, decimals(15, 2, "-0.02"), cents[[3]byte]{[3]byte{0xff, 0xff, 0xfe}})
	wantError[cents[int64]](t, decimals(15, 3, "1.000"), 0, "decimal(3:15)")
	wantError[cents[int64]](t, columnOf(int64Type, int64(1)), 0, "its tag says decimal(2:15)")
}

func TestDecimalsGiveTheNearestFloat(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for scale := range 30 {
		var texts []string
		var want []float64
		for range 100 {
			n := big.NewRat(rng.Int64()>>rng.IntN(63)*int64(1-2*rng.IntN(2)), 1)
			text := n.Quo(n, must(vector.ParseDecimal("1"+strings.Repeat("0", scale))).Rat()).FloatString(scale)
			texts, want = append(texts, text), append(want, must(strconv.ParseFloat(text, 64)))
		}
		wantValues(t, decimals(38, scale, texts...), want...)
	}
}

func TestDatesAndTimes(t *testing.T) {
	type (
		days struct {
			X int `parquet:"x,date"`
		}
		millis struct {
			X int64 `parquet:"x,timestamp"`
		}
		micros struct {
			X int64 `parquet:"x,timestamp(microsecond)"`
		}
		localMicros struct {
			X int64 `parquet:"x,timestamp(microsecond:local)"`
		}
		clock struct {
			X int32 `parquet:"x,time(millisecond)"`
		}
		nanos struct {
			X time.Duration `parquet:"x,int(64)"`
		}
	)
	day := time.Date(1969, 12, 30, 0, 0, 0, 0, time.UTC)
	dates := columnOf(vector.Type{Kind: vector.KindDate}, day)
	wantValues(t, dates, day)
	wantRows(t, dates, days{-2})
	wantError[plain[int32]](t, dates, 0, "needs the tag option date")
	wantError[millis](t, dates, 0, "needs the tag option date")

	stamps := columnOf(vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}, time.UnixMicro(-1500))
	wantValues(t, stamps, time.UnixMicro(-1500).UTC())
	wantRows(t, stamps, micros{-1500})
	wantError[plain[int64]](t, stamps, 0, "timestamp(microsecond:utc)")
	wantError[millis](t, stamps, 0, "timestamp(microsecond:utc)")
	wantError[localMicros](t, stamps, 0, "timestamp(microsecond:utc)")
	wantError[plain[time.Duration]](t, stamps, 0, "cannot take")

	clocks := columnOf(vector.Type{Kind: vector.KindTime, Unit: time.Millisecond}, time.Minute)
	wantValues(t, clocks, time.Minute)
	wantRows(t, clocks, clock{60_000})
	wantError[plain[int64]](t, clocks, 0, "time(millisecond:local)")

	counts := columnOf(int64Type, int64(5))
	wantRows(t, counts, nanos{5})
	wantError[plain[time.Duration]](t, counts, 0, "no unit")
	wantError[plain[time.Time]](t, counts, 0, "cannot take")
}

func TestBytesAndText(t *testing.T) {
	type uuid [16]byte
	id := [16]byte{0x12, 0x3e, 0x45, 0x67, 0xe8, 0x9b, 0x12, 0xd3, 0xa4, 0x56, 0x42, 0x66, 0x14, 0x17, 0x40, 0}
	ids := columnOf(vector.Type{Kind: vector.KindUUID}, id)
	wantValues(t, ids, uuid(id))
	wantValues(t, ids, id[:])
	wantValues(t, ids, "123e4567-e89b-12d3-a456-426614174000")
	wantError[plain[[15]byte]](t, ids, 0, "cannot take")
	wantValues(t, columnOf(vector.Type{Kind: vector.KindFixedBinary, Size: 2}, []byte("NL")), "NL")

	blobs := columnOf(binaryType, []byte("ab"), []byte{}, nil)
	wantValues(t, blobs, []byte("ab"), []byte{}, nil)
	wantError[plain[[2]byte]](t, blobs, 1, "row 1,", "its length is 0")

	hosts := columnOf(stringType, "10.0.0.1", "\x1b[2J")
	wantError[plain[netip.Addr]](t, hosts, 1, "row 1,", `cannot hold "\x1b[2J": ParseAddr`)
	wantValues(t, columnOf(stringType, "10.0.0.1"), net.IPv4(10, 0, 0, 1))
	wantValues(t, columnOf(binaryType, []byte{10, 0, 0, 1}), net.IP{10, 0, 0, 1})

	type document[T any] struct {
		X T `parquet:"x,json"`
	}
	documents := columnOf(stringType, `{"a":1}`, nil, `{"b":2}`)
	wantRows(t, documents, document[map[string]int]{map[string]int{"a": 1}}, document[map[string]int]{}, document[map[string]int]{map[string]int{"b": 2}})
	wantRows(t, columnOf(stringType, `[1]`), document[any]{list{1.0}})
	wantValues(t, documents, json.RawMessage(`{"a":1}`), nil, json.RawMessage(`{"b":2}`))
	wantError[document[[]int]](t, documents, 0, "row 0,", "cannot unmarshal")
}

func TestNulls(t *testing.T) {
	numbers := columnOf(int32Type, int32(0), nil)
	wantValues(t, numbers, new(int64(0)), nil)
	wantValues[any](t, numbers, int32(0), nil)
	wantValues(t, numbers, sql.Null[int]{Valid: true}, sql.Null[int]{})
	wantValues(t, numbers, sql.NullInt16{Valid: true}, sql.NullInt16{})
	wantRows(t, numbers, optional[int]{}, optional[int]{})
	wantError[plain[int]](t, numbers, 1, "row 1,", "cannot hold null", `"optional"`)

	epoch := time.Unix(0, 0).UTC()
	dates := columnOf(vector.Type{Kind: vector.KindDate}, epoch, nil)
	wantValues(t, dates, sql.NullTime{Time: epoch, Valid: true}, sql.NullTime{})
	wantRows(t, dates, optional[time.Time]{epoch}, optional[time.Time]{})

	type point struct{ A int }
	points := columnOf(structOf(field("a", int32Type)), object{"a": int32(1)}, nil, object{})
	wantError[plain[point]](t, points, 1, `row 1, column "x":`)
	wantError[plain[*point]](t, points, 2, `row 2, column "x.a":`)
	wantError[optional[point]](t, points, 2, `row 2, column "x.a":`)
	wantError[plain[sql.Null[point]]](t, points, 2, `row 2, column "x.a":`)
}

func TestListsAndMaps(t *testing.T) {
	type (
		optionalList struct {
			X []int `parquet:"x,optional,list"`
		}
		optionalElements struct {
			X []int `parquet:"x,list" parquet-element:",optional"`
		}
		tagged struct {
			X map[int32]int64 `parquet-key:",date" parquet-value:",optional"`
		}
	)
	lists := columnOf(listOf(int32Type), list{int32(1), int32(2)}, nil, list{}, list{int32(3), nil})
	wantError[plain[[]int]](t, lists, 3, "row 3,", ".X[] (int) cannot hold null")
	wantError[optionalList](t, lists, 3, "row 3,")
	wantRows(t, lists, []optionalElements{{[]int{1, 2}}, {nil}, {[]int{}}, {[]int{3, 0}}}...)
	wantRows(t, lists, []optional[[]int]{{[]int{1, 2}}, {nil}, {[]int{}}, {[]int{3, 0}}}...)
	wantError[optional[[2]int]](t, lists, 2, "row 2,", "its length is 0")
	wantValues(t, columnOf(listOf(int32Type), list{int32(1), int32(2)}), [2]float32{1, 2})
	pairs := columnOf(listOf(int32Type), list{int32(1), int32(2)}, nil, list{int32(3), int32(4)}, list{int32(5), nil})
	wantError[optional[[2]*int8]](t, lists, 2, "row 2,", "its length is 0")
	wantRows(t, pairs, []optional[[2]int]{{[2]int{1, 2}}, {}, {[2]int{3, 4}}, {[2]int{5, 0}}}...)
	wantError[plain[*[2]int]](t, pairs, 3, "row 3,", ".X[] (int) cannot hold null")
	wantError[plain[int32]](t, lists, 0, "cannot take")
	wantError[plain[[]int32]](t, columnOf(int32Type), 0, "cannot take")

	rows := must(readAll[optionalElements](t, lists))
	if _ = append(rows[0].X, 9); rows[3].X[0] != 3 {
		t.Error("appending to one row's slice has changed another's")
	}

	type entries = []vector.MapEntry
	day := time.Unix(24*60*60, 0)
	byDay := columnOf(mapOf(vector.Type{Kind: vector.KindDate}, int64Type), entries{{Key: day, Value: int64(1)}, {Key: day}}, entries{}, nil)
	wantRows(t, byDay, tagged{map[int32]int64{1: 0}}, tagged{map[int32]int64{}}, tagged{})
	wantError[plain[map[time.Time]int64]](t, byDay, 0, "row 0,", "cannot hold null")
	wantError[plain[map[any]any]](t, columnOf(mapOf(binaryType, int64Type), entries{{Key: []byte("k")}}), 0, "cannot compare")

	type key struct{ B int }
	byStruct := columnOf(mapOf(structOf(field("a", int32Type), field("b", int32Type)), int32Type), entries{{Key: object{"b": int32(2)}, Value: int32(3)}})
	wantValues(t, byStruct, map[key]int{{2}: 3})
}
