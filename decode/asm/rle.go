package asm

// RLECursor is a position in a stream of the RLE and bit-packed hybrid. Both the kernels and the
// portable fallbacks advance it.
type RLECursor struct {
	Src   []byte
	Width int // bits in a value

	// The current run, if Left is not 0.
	Left   int  // values not yet read
	At     int  // offset in Src of the repeated value, or of the next value's group of eight
	Lane   int  // values already read from that group; 0 in a repeated run
	Packed bool // bit-packed, not repeated

	Next int // offset in Src of the next run's header
	End  int // offset in Src up to which the kernels may take runs
}

// RLESlack is how many bytes past RLECursor.End the kernels may load.
const RLESlack = 64

// RLEMaxLevelWidth is the greatest width that ReadRLELevels takes: 16 levels fill one 16-byte load.
const RLEMaxLevelWidth = 8
