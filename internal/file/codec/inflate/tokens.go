package inflate

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

const (
	windowBytes = 1 << 15
	// callBytes bounds the output of one call of the kernel, which cannot be preempted.
	callBytes = 1 << 20
)

// tokens decodes the rest of a block. The kernel does all that it can; Go takes
// the token that stopped it, and those too near the end of either buffer.
func (d *Decoder) tokens(tables *asm.InflateTables) error {
	for !d.overran() {
		limit := min(len(d.dst), cap(d.dst)-asm.InflateOverrun, d.out+callBytes)
		if cpu.AVX2 && d.out < limit && d.bit>>3+8 <= len(d.src) {
			oldest := max(d.out-windowBytes, 0)
			out, bit, ok := asm.Inflate(tables, d.dst[oldest:limit], d.src, d.out-oldest, d.bit)
			if !ok {
				return errDistance
			}
			d.out, d.bit = oldest+out, bit
			if d.out > len(d.dst) {
				return errTooLong
			}
		}
		if end, err := d.token(tables); end || err != nil {
			return err
		}
	}
	return errTruncated
}

// token decodes one token. It is the portable fallback for the kernel's loop.
func (d *Decoder) token(tables *asm.InflateTables) (end bool, err error) {
	bits := d.peek()
	entry := tables.Tokens[extract(bits, 0, asm.InflateTokenBits)]
	if field(entry, asm.InflateTokenLength) == asm.InflateKindLink {
		entry = tables.Tokens[value(entry, asm.InflateTokenSize, bits)]
	}
	d.bit += field(entry, asm.InflateTokenSize)
	length := field(entry, asm.InflateTokenLength)
	switch length {
	case asm.InflateKindEnd:
		return true, nil
	case asm.InflateKindInvalid:
		return false, errSymbol
	case asm.InflateKindMatch:
		length = value(entry, asm.InflateTokenSize, bits)
		d.bit += field(entry, asm.InflateTokenWidth)
	default:
		count := field(entry, asm.InflateTokenCount)
		if count > len(d.dst)-d.out {
			return false, errTooLong
		}
		for i := range count {
			d.dst[d.out+i] = byte(field(entry, asm.InflateTokenLiterals+i))
		}
		d.out += count
	}
	if length == 0 {
		return false, nil
	}
	return false, d.match(tables, length)
}

func (d *Decoder) match(tables *asm.InflateTables, length int) error {
	bits := d.peek()
	entry := tables.Distances[asm.InflateFirstDistance+extract(bits, 0, asm.InflateDistanceBits)]
	if base(entry) >= asm.InflateLinkDistance {
		entry = tables.Distances[value(entry, asm.InflateDistanceCode, bits)-asm.InflateLinkDistance]
	}
	d.bit += field(entry, asm.InflateDistanceSize)
	distance := value(entry, asm.InflateDistanceCode, bits)
	if distance > min(d.out, windowBytes) {
		return errDistance
	}
	if length > len(d.dst)-d.out {
		return errTooLong
	}
	// Where the match overlaps itself, each round copies twice as much.
	for from, end := d.out-distance, d.out+length; d.out < end; {
		d.out += copy(d.dst[d.out:end], d.dst[from:d.out])
	}
	return nil
}

// field returns a byte of an entry.
func field(entry uint64, offset int) int { return int(byte(entry >> (8 * offset))) }

func base(entry uint64) int { return int(entry >> (8 * asm.InflateBase)) }

// value returns an entry's base plus its extra bits. The entry's byte at offset gives their position, and
// the next byte their number.
func value(entry uint64, offset int, bits uint64) int {
	return base(entry) + extract(bits, field(entry, offset), field(entry, offset+1))
}
