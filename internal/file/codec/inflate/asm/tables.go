// Package asm holds the generated loop of package inflate, and the layout of
// the tables that the two share. gen/inflate writes the assembly.
package asm

// Tables decode one block. Each is indexed by the next bits of the input, and
// followed by a subtable for every prefix of codes that are longer than that.
type Tables struct {
	// A subtable serves two codes at least, of the 288 and the 32.
	Tokens    [1<<TokenBits + 288/2<<(MaxCodeBits-TokenBits)]uint64
	Distances [FirstDistance + 1<<DistanceBits + 32/2<<(MaxCodeBits-DistanceBits)]uint64
	// FewMatches says that a branch on whether a token has a match is predictable.
	FewMatches bool
}

// The sizes of codes and of the tables' indexes, in bits.
const (
	MaxCodeBits  = 15
	TokenBits    = 11
	DistanceBits = 9
)

// The bytes of an entry of Tokens. A plain token is up to MaxLiterals literals
// and then perhaps a match of up to MaxPlainLength bytes. The first two bytes
// are the operand with which one BEXTR finds the index of the distance.
const (
	TokenSize     = 0 // bits of input, up to the distance
	TokenWidth    = 1 // DistanceBits, or 0 without a match
	TokenTable    = 2 // byte offset in Distances: that of FirstDistance, or 0 without a match
	TokenLength   = 3 // of the match, or else one of the kinds below
	TokenCount    = 4 // of literals
	TokenLiterals = 5

	MaxLiterals    = 3
	MaxPlainLength = 32
)

// The kinds of token that are not plain. Each has a value: its Base plus the
// TokenWidth bits that follow the first TokenSize.
const (
	KindMatch   = 0x80 + iota // the value is a length
	KindLink                  // the value is the index of the real entry
	KindEnd                   // of the block
	KindInvalid               // no code, or that of a reserved symbol
)

// The bytes of an entry of Distances. Its value is its Base plus the extra bits.
const (
	DistanceSize  = 0 // bits of input, with the extra ones
	DistanceNext  = 1 // TokenBits, so that one BEXTR finds the index of the next token
	DistanceCode  = 2 // bits before the extra ones
	DistanceExtra = 3 // number of extra bits

	// Base is where the 32-bit base of a value lies, in both tables.
	Base = 4
)

const (
	// FirstDistance is where the distance codes start. Before them is the entry
	// for tokens without a match, which takes no input.
	FirstDistance = 1
	// InvalidDistance is the value of bits that are no distance. It reaches before
	// the oldest byte, so the test that every match needs finds it too.
	InvalidDistance = 1 << 29
	// LinkDistance is added to the index of a real entry, and is found by the same test.
	LinkDistance = 1 << 30

	// Overrun bounds how far one token writes: literals, a match, and a last move.
	Overrun = MaxLiterals + 258 + 32
)
