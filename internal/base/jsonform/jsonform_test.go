package jsonform

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestNumbersAgreeWithStrconv(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 1))
	for range 50_000 {
		n := int64(rng.Uint64()) >> rng.IntN(64)
		if rng.IntN(4) == 0 {
			n = int64(math.Pow10(rng.IntN(19))) - rng.Int64N(2)
		}
		if got := string(AppendInt([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
			t.Fatalf("%d gives %s", n, got)
		}
		scale := rng.IntN(12)
		exact := new(big.Rat).SetFrac64(n, int64(math.Pow10(scale)))
		if got := string(Scale(scale).Append64(nil, n)); got != exact.FloatString(scale) {
			t.Fatalf("%d at scale %d gives %s", n, scale, got)
		}
		x, _ := exact.Float64()
		for _, x := range []float64{x, math.Nextafter(x, 0), -x} {
			if got := string(AppendFloat(nil, x, 64)); (x == 0 || math.Abs(x) >= 1e-6) && got != strconv.FormatFloat(x, 'f', -1, 64) {
				t.Fatalf("%v gives %s", x, got)
			}
		}
	}
}

func TestTimestampsAgreeWithPackageTime(t *testing.T) {
	rng := rand.New(rand.NewPCG(15, 2))
	first, end := time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
	for range 50_000 {
		micros := first + rng.Int64N(end-first)
		micros -= (micros - first) % int64(math.Pow10(rng.IntN(8)))
		instant := time.UnixMicro(micros).UTC()
		if got := string(NewClock(time.Microsecond, true).AppendTimestamp(nil, micros)); got != `"`+instant.Format(time.RFC3339Nano)+`"` {
			t.Fatalf("%v gives %s", instant, got)
		}
	}
}

func TestSearchesFindTheFirstSpecialByte(t *testing.T) {
	for length := range 20 {
		for at := range length {
			for c := range 256 {
				text := bytes.Repeat([]byte{" #~-"[c%4]}, length)
				text[at] = byte(c)
				want := func(special string) int {
					if c < ' ' || c > '~' || strings.ContainsRune(special, rune(c)) {
						return at
					}
					return length
				}
				if json, csv := plainInJSON(text), PlainInCSV(text); json != want(`"\`) || csv != want(`",;`) {
					t.Fatalf("%q gives %d and %d", text, json, csv)
				}
			}
		}
	}
}
