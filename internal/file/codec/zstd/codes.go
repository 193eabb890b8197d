package zstd

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/parqvec/parqvec/decode/asm"
)

// A code is the alphabet of one part of a sequence.
type code struct {
	values     [maxSymbols]asm.ZstdEntry
	numSymbols int
	maxLog     int
	predefined []asm.ZstdEntry
}

var codes = [asm.ZstdCodes]code{
	asm.ZstdLiteralLength: newCode(
		lengths(0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		9, 6, []int16{
			4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1,
			rare, rare, rare, rare,
		}),
	asm.ZstdOffset: newCode(offsets(), 8, 5, []int16{
		1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, rare, rare, rare, rare, rare,
	}),
	asm.ZstdMatchLength: newCode(
		lengths(3, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
		9, 6, slices.Concat(
			[]int16{1, 4, 3, 2, 2, 2, 2, 2, 2}, slices.Repeat([]int16{1}, 37), slices.Repeat([]int16{rare}, 7))),
}

func newCode(values []asm.ZstdEntry, maxLog, predefinedLog int, predefinedCounts []int16) code {
	c := code{numSymbols: len(values), maxLog: maxLog}
	copy(c.values[:], values)
	table, builder := new([asm.ZstdMaxStates]asm.ZstdEntry), fseBuilder{log: predefinedLog, counts: predefinedCounts}
	builder.build(table, &c.values)
	c.predefined = table[:1<<predefinedLog]
	return c
}

// lengths lists adjoining ranges from first on: numExact single values, then one for each of extraBits.
func lengths(first int32, numExact int, extraBits ...int) (values []asm.ZstdEntry) {
	for _, n := range append(make([]int, numExact), extraBits...) {
		values = append(values, newEntry(first, n))
		first += 1 << n
	}
	return values
}

// offsets lists the offset codes less 3: a new offset is then itself, and the
// repeats are -2, -1 and 0. Code 31 reaches before any page, so it needs no bits.
func offsets() (values []asm.ZstdEntry) {
	for n := range 31 {
		values = append(values, newEntry(1<<n-3, n))
	}
	return append(values, newEntry(maxOffset+1, 0))
}

// The ways in which a block gives a table.
const (
	predefinedTable = iota
	oneSymbolTable
	describedTable
	previousTable
)

// A tableInfo describes the table in use for a code.
type tableInfo struct {
	valid  bool
	log    int
	counts [maxSymbols]int16
}

// shareAbove estimates the percentage of sequences that have a higher symbol.
// It is 0 unless a block has described the table.
func (t *tableInfo) shareAbove(symbol int) int {
	states := 0
	for _, count := range t.counts[symbol+1:] {
		states += int(max(count, -count))
	}
	return 100 * states >> t.log
}

// readTable sets up the table of code i.
func (d *Decoder) readTable(in *input, i, mode int) error {
	c, table, info := &codes[i], &d.seq.Tables[i], &d.tables[i]
	switch mode {
	case predefinedTable:
		*info = tableInfo{valid: true, log: bits.Len(uint(copy(table[:], c.predefined))) - 1}
	case oneSymbolTable:
		symbol := int(in.uint(1))
		if symbol >= c.numSymbols {
			return errDistribution
		}
		table[0], *info = c.values[symbol], tableInfo{valid: true}
	case describedTable:
		if err := d.fse.read(in, c.numSymbols, c.maxLog); err != nil {
			return err
		}
		d.fse.build(table, &c.values)
		*info = tableInfo{valid: true, log: d.fse.log, counts: d.fse.buffer}
	case previousTable:
		if !info.valid {
			return errors.New("block repeats an FSE table that its frame has not given")
		}
	}
	return nil
}
