package testfile

import (
	"bytes"
	"encoding/hex"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
)

func literals(width int, elements ...string) values {
	v := newValues(width)
	for _, element := range elements {
		v.append([]byte(element))
	}
	return v
}

// The expected bytes are worked out from the specifications of Parquet and of Thrift's compact protocol.
func TestKnownBytes(t *testing.T) {
	const header = "8001 04" // blocks of 128 values in 4 miniblocks
	upTo7 := []uint16{0, 1, 2, 3, 4, 5, 6, 7}
	for name, c := range map[string]struct {
		got  []byte
		want string
	}{
		"packed run":      {appendHybrid(nil, upTo7, 3), "03 88c6fa"},
		"run then packed": {appendHybrid(nil, []uint16{300, 300, 300, 300, 300, 300, 300, 300, 300, 1}, 9), "12 2c01 03 010000000000000000"},
		"high bit first":  {packHighBitFirst(upTo7, 3), "053977"},
		"even deltas":     {deltas([]int64{1, 2, 3, 4, 5}, 32), header + "05 02 02 00000000"},
		"uneven deltas":   {deltas([]int64{7, 5, 3, 1, 2, 3, 4, 5}, 32), header + "08 0e 03 02000000 c03f000000000000"},
		"wrapping deltas": {deltas([]int64{math.MaxInt32, math.MinInt32}, 32), header + "02 feffffff0f 02 00000000"},
		"no deltas":       {deltas(nil, 64), header + "00 00"},
		"prefixes": {
			deltaPrefixes(literals(0, "axis", "axle"), nil),
			header + "02 00 04 00000000" + header + "02 08 03 00000000 61786973 6c65",
		},
		"streams":      {splitStreams(literals(2, "\x01\x02", "\x03\x04", "\x05\x06")), "010305 020406"},
		"plain arrays": {plain(literals(0, "a", ""), physicalBytes), "01000000 61 00000000"},
		"rle booleans": {RLE.encode(literals(1, "\x01", "\x00", "\x01"), physicalBool), "02000000 03 05"},
		"indices":      {newDictionary(0).encode(literals(0, "x", "y", "x", "z")), "02 03 8400"},
		"decimal":      {twosComplement(big.NewInt(-129), signedSize(big.NewInt(-129))), "ff7f"},
		"thrift": {
			Struct{1: int32(-1), 2: nil, 3: List{"a"}, 4: Raw{thrift.MAP, []byte{0}}, 100: true}.Encode(),
			"1501 29 18 0161 1b00 01c801 00",
		},
	} {
		if got, want := hex.EncodeToString(c.got), strings.ReplaceAll(c.want, " ", ""); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPackingAtEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for bitWidth := range 65 {
		src := make([]uint64, rng.IntN(33))
		want := make([]byte, 4*bitWidth)
		for i := range len(src) * bitWidth {
			bit := rng.Uint64() & 1
			src[i/bitWidth] |= bit << (i % bitWidth)
			want[i/8] |= byte(bit) << (i % 8)
		}
		if got := appendPacked(nil, src, 32, bitWidth); !bytes.Equal(got, want) {
			t.Errorf("width %d: got %x, want %x", bitWidth, got, want)
		}
	}
}

// DuckDB wrote a Bloom filter for a column that holds only the INT32 7.
func TestBloomFilterMatchesDuckDB(t *testing.T) {
	file, err := os.ReadFile("../../../testdata/duckdb_row_groups.parquet")
	if err != nil {
		t.Fatal(err)
	}
	if bitset := bloomBitset(literals(4, "\x07\x00\x00\x00")); !bytes.Contains(file, bitset) {
		t.Errorf("DuckDB's file does not hold the bitset %x", bitset)
	}
}
