package asm

// InflateTables decode one block. Each is indexed by the next bits of the input, and
// followed by a subtable for every prefix of codes that are longer than that.
type InflateTables struct {
	// A subtable serves two codes at least, of the 288 and the 32.
	Tokens    [1<<InflateTokenBits + 288/2<<(InflateMaxCodeBits-InflateTokenBits)]uint64
	Distances [InflateFirstDistance + 1<<InflateDistanceBits + 32/2<<(InflateMaxCodeBits-InflateDistanceBits)]uint64
	// FewMatches says that a branch on whether a token has a match is predictable.
	FewMatches bool
}

// The sizes of codes and of the tables' indexes, in bits.
const (
	InflateMaxCodeBits  = 15
	InflateTokenBits    = 11
	InflateDistanceBits = 9
)

// The bytes of an entry of Tokens. A plain token is up to InflateMaxLiterals literals
// and then perhaps a match of up to InflateMaxPlainLength bytes. The first two bytes
// are the operand with which one BEXTR finds the index of the distance.
const (
	InflateTokenSize     = 0 // bits of input, up to the distance
	InflateTokenWidth    = 1 // InflateDistanceBits, or 0 without a match
	InflateTokenTable    = 2 // byte offset in Distances: that of InflateFirstDistance, or 0 without a match
	InflateTokenLength   = 3 // of the match, or else one of the kinds below
	InflateTokenCount    = 4 // of literals
	InflateTokenLiterals = 5

	InflateMaxLiterals    = 3
	InflateMaxPlainLength = 32
)

// The kinds of token that are not plain. Each has a value: its InflateBase plus the
// InflateTokenWidth bits that follow the first InflateTokenSize.
const (
	InflateKindMatch   = 0x80 + iota // the value is a length
	InflateKindLink                  // the value is the index of the real entry
	InflateKindEnd                   // of the block
	InflateKindInvalid               // no code, or that of a reserved symbol
)

// The bytes of an entry of Distances. Its value is its InflateBase plus the extra bits.
const (
	InflateDistanceSize  = 0 // bits of input, with the extra ones
	InflateDistanceNext  = 1 // InflateTokenBits, so that one BEXTR finds the index of the next token
	InflateDistanceCode  = 2 // bits before the extra ones
	InflateDistanceExtra = 3 // number of extra bits

	// InflateBase is where the 32-bit base of a value lies, in both tables.
	InflateBase = 4
)

const (
	// InflateFirstDistance is where the distance codes start. Before them is the entry
	// for tokens without a match, which takes no input.
	InflateFirstDistance = 1
	// InflateInvalidDistance is the value of bits that are no distance. It reaches before
	// the oldest byte, so the test that every match needs finds it too.
	InflateInvalidDistance = 1 << 29
	// InflateLinkDistance is added to the index of a real entry, and is found by the same test.
	InflateLinkDistance = 1 << 30

	// InflateOverrun bounds how far one token writes: literals, a match, and a last move.
	InflateOverrun = InflateMaxLiterals + 258 + 32
)
