package zstd

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/parqvec/parqvec/decode/asm"
)

const (
	minTableLog = 5
	maxTableLog = 9
	maxSymbols  = 64 // more than any alphabet has
	// rare is the count of a symbol whose probability is below 1/(table size).
	rare = -1
)

var errDistribution = errors.New("invalid FSE table")

// An fseBuilder turns a distribution into a table of states.
type fseBuilder struct {
	log    int
	counts []int16 // states for each symbol; they add up to 1<<log
	buffer [maxSymbols]int16
	sorted [asm.ZstdMaxStates + 8]byte
	spread [asm.ZstdMaxStates]byte
}

// read reads the distribution of an alphabet of numSymbols.
func (b *fseBuilder) read(in *input, numSymbols, maxLog int) error {
	data, bit := in.src[in.at:], 4
	b.log = minTableLog + peekForwards(data, 0)&15
	if b.log > maxLog {
		return errDistribution
	}
	clear(b.buffer[:])
	symbol := 0
	for left := 1 << b.log; left > 0; {
		if symbol >= numSymbols {
			return errDistribution
		}
		// The values from 0 to left+1 are possible, and the lowest take a bit less.
		width := bits.Len(uint(left + 1))
		half := 1 << ((width - 1) & 31)
		numShort, next := 2*half-2-left, peekForwards(data, bit)
		value := next & (half - 1)
		if value < numShort {
			width--
		} else if next&half != 0 {
			value += half - numShort
		}
		bit += width
		count := value - 1
		b.buffer[symbol] = int16(count)
		symbol++
		left -= max(count, -count)
		for more := count == 0; more && symbol < numSymbols; bit += 2 {
			zeros := peekForwards(data, bit) & 3
			symbol, more = symbol+zeros, zeros == 3
		}
	}
	in.take((bit + 7) / 8)
	b.counts = b.buffer[:symbol]
	return nil
}

// peekForwards returns at least 16 bits from a position on, with zeros past the end.
func peekForwards(data []byte, bit int) int {
	at := bit >> 3
	if at+4 <= len(data) {
		return int(binary.LittleEndian.Uint32(data[at:]) >> (bit & 7))
	}
	var padded [4]byte
	copy(padded[:], data[min(at, len(data)):])
	return int(binary.LittleEndian.Uint32(padded[:]) >> (bit & 7))
}

// transitions has the state fields of an entry, by table size and by the
// symbol's count plus the number of its earlier states.
var transitions = func() (t [maxTableLog - minTableLog + 1][2 * asm.ZstdMaxStates]uint32) {
	for log := minTableLog; log <= maxTableLog; log++ {
		for rank := 1; rank < 2<<log; rank++ {
			n := log + 1 - bits.Len(uint(rank))
			t[log-minTableLog][rank] = uint32(n<<(8*asm.ZstdStateBitsAt) | (rank<<n-1<<log)<<(8*asm.ZstdNextStateAt))
		}
	}
	return t
}()

// build fills table, taking each symbol's value from values. A block builds up
// to 1,280 states for its few thousand sequences, so the loops over states have
// no branch that depends on the data.
func (b *fseBuilder) build(table *[asm.ZstdMaxStates]asm.ZstdEntry, values *[maxSymbols]asm.ZstdEntry) {
	const stateMask = asm.ZstdMaxStates - 1
	var ranks [maxSymbols]uint32
	var rares [maxSymbols]byte
	size, numCommon, numRare := 1<<b.log, 0, 0
	for symbol, count := range b.counts {
		if count == rare {
			ranks[symbol], rares[numRare] = 1, byte(symbol)
			numRare++
			continue
		}
		ranks[symbol] = uint32(count)
		fill(b.sorted[numCommon:], int(count), byte(symbol))
		numCommon += int(count)
	}
	// The walk passes over the last states, which then go to the rare symbols.
	step, at, taken := size/2+size/8+3, 0, uint(0)
	for range size {
		b.spread[at&stateMask] = b.sorted[taken&stateMask]
		taken += uint(at-numCommon) >> (bits.UintSize - 1)
		at = (at + step) & (size - 1)
	}
	for i, symbol := range rares[:numRare] {
		b.spread[size-1-i] = symbol
	}
	byRank := &transitions[b.log-minTableLog]
	for state, symbol := range b.spread[:size] {
		symbol %= maxSymbols
		rank := ranks[symbol]
		ranks[symbol] = rank + 1
		table[state] = values[symbol] | asm.ZstdEntry(byRank[rank%(2*asm.ZstdMaxStates)])
	}
}

// fill sets the first n bytes of dst, and up to 8 more.
func fill(dst []byte, n int, value byte) {
	word := uint64(value) * 0x0101010101010101
	binary.LittleEndian.PutUint64(dst, word)
	for at := 8; at < n; at += 8 {
		binary.LittleEndian.PutUint64(dst[at:], word)
	}
}

func newEntry(base int32, extraBits int) asm.ZstdEntry {
	return asm.ZstdEntry(uint32(base))<<(8*asm.ZstdBaseAt) | asm.ZstdEntry(extraBits)<<(8*asm.ZstdExtraBitsAt)
}

func base(e asm.ZstdEntry) int { return int(int32(e >> (8 * asm.ZstdBaseAt))) }

// value reads the extra bits of a state's value.
func (s *stream) value(e asm.ZstdEntry) int {
	return base(e) + s.read(int(uint8(e>>(8*asm.ZstdExtraBitsAt))))
}

// nextState reads the state that follows e.
func (s *stream) nextState(e asm.ZstdEntry) int {
	first, width := transition(e)
	return first + s.read(width)
}

// transition returns the first state that may follow e, and how many bits choose among them.
func transition(e asm.ZstdEntry) (first, width int) {
	return int(uint16(e >> (8 * asm.ZstdNextStateAt))), int(uint8(e >> (8 * asm.ZstdStateBitsAt)))
}
