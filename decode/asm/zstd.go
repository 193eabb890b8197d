package asm

// The three codes of a sequence, in the order of their tables in a block.
const (
	ZstdLiteralLength = iota
	ZstdOffset
	ZstdMatchLength
	ZstdCodes
)

const (
	// ZstdMaxStates is the size of the largest FSE table.
	ZstdMaxStates = 512
	// ZstdOvershoot is how far the kernels may read and write past a sequence.
	ZstdOvershoot = 64
	// ZstdMaxShortLiterals is the longest run of literals whose length has no extra bits.
	ZstdMaxShortLiterals = 15
	// ZstdMaxShortMatch is the longest match that takes one move. It has no extra bits either.
	ZstdMaxShortMatch = 32
	// ZstdMaxCodeBits is the length of the longest Huffman code.
	ZstdMaxCodeBits = 11
	// ZstdCodesPerLoad is the number of Huffman codes that surely fit in one load.
	ZstdCodesPerLoad = 5
	// ZstdSymbolsPerRound is how many of them the kernel for four streams decodes.
	ZstdSymbolsPerRound = ZstdCodesPerLoad - 1
)

// A ZstdEntry is a state of an FSE table. From its low end it has a byte for the
// number of bits that choose the next state, a byte for the number of extra
// bits, 16 bits for the lowest next state, and 32 for the lowest value.
type ZstdEntry uint64

// Where a ZstdEntry's fields start, in bytes.
const (
	ZstdStateBitsAt = 0
	ZstdExtraBitsAt = 1
	ZstdNextStateAt = 2
	ZstdBaseAt      = 4
)

// ZstdSequences is the state of decoding a block's sequences.
type ZstdSequences struct {
	Tables [ZstdCodes][ZstdMaxStates]ZstdEntry // first, so that one register reaches all three
	States [ZstdCodes]int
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
	// ShortLiterals is ZstdMaxShortLiterals, or -1 to treat every sequence as long.
	ShortLiterals int

	// Pending says that a kernel has decoded a sequence and not executed it.
	Pending                 bool
	NumLiterals, NumMatched int // of that sequence
}

// A ZstdHuffmanTable has the code that each string of bits starts with. Bytes load
// a cycle sooner than pairs would, as their index is not scaled. The arrays have
// room to be filled by whole words.
type ZstdHuffmanTable struct {
	Lengths, Symbols [1<<ZstdMaxCodeBits + 8]byte
}
