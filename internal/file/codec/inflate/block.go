package inflate

import (
	"encoding/binary"
	"sync"

	"github.com/parqvec/parqvec/decode/asm"
)

const (
	blockStored = iota
	blockFixed
	blockDynamic
)

func (d *Decoder) blocks() (err error) {
	for final := false; !final && err == nil; {
		final = d.take(1) == 1
		switch d.take(2) {
		case blockStored:
			err = d.stored()
		case blockFixed:
			err = d.tokens(fixedTables())
		case blockDynamic:
			if err = d.readTables(); err == nil {
				err = d.tokens(&d.tables)
			}
		default:
			err = errBlockType
		}
		if d.overran() {
			err = errTruncated // overrides any error caused by the zeros read past the end
		}
	}
	return err
}

func (d *Decoder) stored() error {
	header, err := d.takeBytes(4)
	if err != nil {
		return err
	}
	size := binary.LittleEndian.Uint16(header)
	if size != ^binary.LittleEndian.Uint16(header[2:]) {
		return errStored
	}
	data, err := d.takeBytes(int(size))
	if err != nil {
		return err
	}
	if len(data) > len(d.dst)-d.out {
		return errTooLong
	}
	d.out += copy(d.dst[d.out:], data)
	return nil
}

// fixedTables decode the codes of section 3.2.6.
var fixedTables = sync.OnceValue(func() *asm.InflateTables {
	var lengths []uint8
	for _, run := range [...]struct {
		end    int
		length uint8
	}{{144, 8}, {256, 9}, {280, 7}, {288, 8}, {288 + 32, 5}} {
		for len(lengths) < run.end {
			lengths = append(lengths, run.length)
		}
	}
	tables := new(asm.InflateTables)
	new(builder).build(tables, lengths[:288], lengths[288:])
	return tables
})

// lengthOrder is the order in which a block lists the lengths of its code for code lengths.
var lengthOrder = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}

// readTables reads the codes of a dynamic block (section 3.2.7).
func (d *Decoder) readTables() error {
	numTokens, numDistances, numLengths := firstLength+d.take(5), 1+d.take(5), 4+d.take(4)
	if numTokens > tokenSymbols || numDistances > distanceSymbols {
		return errLengths
	}
	var lengthLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:numLengths] {
		lengthLengths[symbol] = uint8(d.take(3))
	}
	if !d.builder.assign(lengthLengths[:]) {
		return errLengths
	}
	var table [1 << lengthCodeBits]uint64
	d.builder.fill(table[:], &lengthAlphabet, func(int) {})

	var all [tokenSymbols + distanceSymbols]uint8
	lengths := all[:numTokens+numDistances]
	for at := 0; at < len(lengths); {
		entry := table[d.peek()%uint64(len(table))]
		d.bit += field(entry, 0)
		var length uint8
		repeats := 1
		switch symbol := base(entry); {
		case symbol < 16:
			length = uint8(symbol)
		case symbol == 16 && at > 0:
			length, repeats = lengths[at-1], 3+d.take(2)
		case symbol == 17:
			repeats = 3 + d.take(3)
		case symbol == 18:
			repeats = 11 + d.take(7)
		default:
			return errLengths
		}
		if repeats > len(lengths)-at {
			return errLengths
		}
		for range repeats {
			lengths[at] = length
			at++
		}
	}
	if !d.builder.build(&d.tables, lengths[:numTokens], lengths[numTokens:]) {
		return errLengths
	}
	return nil
}
