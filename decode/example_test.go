package decode_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/parqvec/parqvec/decode"
)

func ExampleUnpack() {
	values := make([]uint32, 8)
	if err := decode.Unpack(values, []byte{0x88, 0xC6, 0xFA}, 3); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)
	// Output: [0 1 2 3 4 5 6 7]
}

func ExampleRLE() {
	var d decode.RLE
	if err := d.Reset([]byte{0x08, 0x05, 0x03, 0x88, 0xC6, 0xFA}, 3); err != nil {
		log.Fatal(err)
	}
	values := make([]uint32, 12)
	if err := d.Read(values); err != nil {
		log.Fatal(err)
	}
	fmt.Println(values)

	err := d.Skip(1)
	fmt.Println(err, errors.Is(err, decode.ErrCorrupt))
	// Output:
	// [5 5 5 5 0 1 2 3 4 5 6 7]
	// RLE data ends early, after 6 bytes true
}

// The definition levels of a flat, nullable column are its validity bitmap.
func ExampleRLE_ReadBits() {
	var levels decode.RLE
	if err := levels.Reset([]byte{0x08, 0x01, 0x03, 0b1011_0010}, 1); err != nil {
		log.Fatal(err)
	}
	valid := make([]uint64, 1)
	present, err := levels.ReadBits(valid, 0, 12)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%012b, %d nulls\n", valid[0], 12-present)
	// Output: 101100101111, 4 nulls
}

func ExampleReadDictionary() {
	page := []byte{2, 0x06, 0x02, 0x03, 0b01_00_01_00, 0} // the bit width, then the runs
	var ids decode.RLE
	if err := ids.Reset(page[1:], int(page[0])); err != nil {
		log.Fatal(err)
	}
	prices := make([]float64, 7)
	if err := decode.ReadDictionary(prices, []float64{0.5, 1.25, 9}, &ids); err != nil {
		log.Fatal(err)
	}
	fmt.Println(prices)
	// Output: [9 9 9 0.5 1.25 0.5 1.25]
}

func ExampleBitPacked() {
	var d decode.BitPacked
	if err := d.Reset([]byte{0x05, 0x39, 0x77}, 3); err != nil {
		log.Fatal(err)
	}
	levels := make([]uint16, 8)
	if err := d.ReadLevels(levels); err != nil {
		log.Fatal(err)
	}
	fmt.Println(levels)
	// Output: [0 1 2 3 4 5 6 7]
}
