package asm

// A DeltaCursor is a position in DELTA_BINARY_PACKED data. Both the kernels and the portable fallback
// advance it. Positions count bytes from the start of the data, and none lies past its end.
type DeltaCursor struct {
	Miniblocks    int // in a block; at least 1
	MiniblockSize int // in values; a positive multiple of 8

	MinDelta  int64 // of the current block
	NextWidth int   // position of the next miniblock's bit width
	WidthsEnd int   // position after the block's bit widths

	BitWidth int // of the current miniblock; at most 64
	Left     int // values left in the current miniblock
	Pos      int // position of the group of 8 values that holds the next one

	Last int64 // the value before the next one; only its low half counts for INT32
}

// DeltaSlack is how many bytes past their source the DELTA_BINARY_PACKED kernels may load.
const DeltaSlack = 32

// PrefixSlack is how many bytes past a value the DELTA_BYTE_ARRAY kernel may load and store.
const PrefixSlack = 64
