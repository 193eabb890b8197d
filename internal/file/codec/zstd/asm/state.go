// Package asm holds the kernels of the zstd decoder, which gen/zstd writes, and
// the state that they share with it.
package asm

// The three codes of a sequence, in the order of their tables in a block.
const (
	LiteralLength = iota
	Offset
	MatchLength
	Codes
)

const (
	// MaxStates is the size of the largest FSE table.
	MaxStates = 512
	// Overshoot is how far the kernels may read and write past a sequence.
	Overshoot = 64
	// MaxShortLiterals is the longest run of literals whose length has no extra bits.
	MaxShortLiterals = 15
	// MaxShortMatch is the longest match that takes one move. It has no extra bits either.
	MaxShortMatch = 32
	// MaxCodeBits is the length of the longest Huffman code.
	MaxCodeBits = 11
	// SymbolsPerRound such codes and one more fit in one load.
	SymbolsPerRound = 4
)

// An Entry is a state of an FSE table. From its low end it has a byte for the
// number of bits that choose the next state, a byte for the number of extra
// bits, 16 bits for the lowest next state, and 32 for the lowest value.
type Entry uint64

// Where an Entry's fields start, in bytes.
const (
	StateBitsAt = 0
	ExtraBitsAt = 1
	NextStateAt = 2
	BaseAt      = 4
)

// Sequences is the state of decoding a block's sequences.
type Sequences struct {
	Tables [Codes][MaxStates]Entry // first, so that one register reaches all three
	States [Codes]int
	// Repeats are the last three offsets, the newest first.
	Repeats [3]int

	Count   int // sequences left to decode
	Bit     int // in src; the unread bits lie below it
	Out     int // in dst
	Literal int // literals used

	FrameStart int // in dst
	Window     int // the largest offset
	OutLimit   int // the kernel executes no sequence that ends after it
	ByteFloor  int // the kernel decodes no sequence that starts below this byte of src
	// ShortLiterals is MaxShortLiterals, or -1 to treat every sequence as long.
	ShortLiterals int

	// Pending says that a kernel has decoded a sequence and not executed it.
	Pending                 bool
	NumLiterals, NumMatched int // of that sequence
}

// A HuffmanTable has the code that each string of bits starts with. Bytes load
// a cycle sooner than pairs would, as their index is not scaled. The arrays have
// room to be filled by whole words.
type HuffmanTable struct {
	Lengths, Symbols [1<<MaxCodeBits + 8]byte
}
