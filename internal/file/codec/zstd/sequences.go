package zstd

import (
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// kernelFloor is how far below the start of a sequence the kernel may load from src.
const kernelFloor = 16

// runSequences reads the rest of a block, and appends the block's output to dst.
func (d *Decoder) runSequences(dst []byte, in *input, literals []byte) error {
	s := &d.seq
	end := s.Out + min(len(dst)-s.Out, d.blockLimit())
	s.Count, s.Literal = readCount(in), 0
	if s.Count > 0 {
		bits, err := d.startSequences(in)
		if err != nil {
			return err
		}
		s.OutLimit = min(end, cap(dst)-asm.ZstdOvershoot)
		newOffsets := d.tune()
		for s.Count > 0 && bits.bit >= bits.start {
			s.Pending = false
			if cpu.AVX2 && s.Count > 1 && s.Out < s.OutLimit {
				s.Bit = bits.bit
				runSequencesFast(s, dst, in.src, d.literals[:], newOffsets)
				bits.bit = s.Bit
			}
			if !s.Pending {
				decodeSequence(s, &bits)
			}
			if s.NumLiterals+s.NumMatched > end-s.Out {
				return overflow(dst, end)
			}
			if err := executeSequence(s, dst, literals); err != nil {
				return err
			}
		}
		if bits.bit != bits.start {
			return errStreamEnd
		}
	} else if in.left() > 0 {
		return errors.New("block without sequences has bytes left over")
	}
	if len(literals)-s.Literal > end-s.Out {
		return overflow(dst, end)
	}
	s.Out += copy(dst[s.Out:], literals[s.Literal:])
	return nil
}

// overflow names the limit that a block passes when it goes beyond end.
func overflow(dst []byte, end int) error {
	if end == len(dst) {
		return ErrTooLong
	}
	return errBlockSize
}

func readCount(in *input) int {
	switch first := int(in.uint(1)); {
	case first < 128:
		return first
	case first < 255:
		return (first-128)<<8 + int(in.uint(1))
	default:
		return 0x7F00 + int(in.uint(2))
	}
}

// startSequences reads the tables and the first states.
func (d *Decoder) startSequences(in *input) (stream, error) {
	modes := int(in.uint(1))
	if modes&3 != 0 {
		return stream{}, errors.New("reserved bits are set in a sequences header")
	}
	for i := range asm.ZstdCodes {
		if err := d.readTable(in, i, modes>>(6-2*i)&3); err != nil {
			return stream{}, err
		}
	}
	s := &d.seq
	s.ByteFloor = max(in.at, kernelFloor)
	bits, err := in.stream()
	for i := range asm.ZstdCodes {
		s.States[i] = bits.read(d.tables[i].log)
	}
	if err == nil && bits.bit < bits.start {
		err = errStreamEnd
	}
	return bits, err
}

// tune picks the kernel's fast paths from the symbol frequencies in a block's tables. A fast path pays
// only while its branch is well predicted.
func (d *Decoder) tune() (newOffsets bool) {
	const (
		minMatch       = 3
		lastRepeatCode = 1
		maxRepeatShare = 2
		maxLongShare   = 12
	)
	d.seq.ShortLiterals = asm.ZstdMaxShortLiterals
	if d.tables[asm.ZstdLiteralLength].shareAbove(asm.ZstdMaxShortLiterals)+
		d.tables[asm.ZstdMatchLength].shareAbove(asm.ZstdMaxShortMatch-minMatch) > maxLongShare {
		d.seq.ShortLiterals = -1
	}
	return d.tables[asm.ZstdOffset].shareAbove(lastRepeatCode) >= 100-maxRepeatShare
}

// decodeSequence reads a sequence's lengths, and brings its offset to the front of s.Repeats.
func decodeSequence(s *asm.ZstdSequences, bits *stream) {
	var entries [asm.ZstdCodes]asm.ZstdEntry
	for i, state := range s.States {
		entries[i] = s.Tables[i][state]
	}
	offset := bits.value(entries[asm.ZstdOffset])
	s.NumMatched = bits.value(entries[asm.ZstdMatchLength])
	s.NumLiterals = bits.value(entries[asm.ZstdLiteralLength])
	s.Count--
	if s.Count > 0 {
		for _, i := range [...]int{asm.ZstdLiteralLength, asm.ZstdMatchLength, asm.ZstdOffset} {
			s.States[i] = bits.nextState(entries[i])
		}
	}

	r := &s.Repeats
	if offset > 0 {
		r[0], r[1], r[2] = offset, r[0], r[1]
		return
	}
	if s.NumLiterals == 0 {
		offset++ // the newest offset would only have made the previous match longer
	}
	switch offset {
	case -1:
		r[0], r[1] = r[1], r[0]
	case 0:
		r[0], r[1], r[2] = r[2], r[0], r[1]
	case 1:
		r[0], r[1], r[2] = r[0]-1, r[0], r[1]
	}
}

// executeSequence appends the decoded sequence, for which dst has room.
func executeSequence(s *asm.ZstdSequences, dst, literals []byte) error {
	if s.NumLiterals > len(literals)-s.Literal {
		return errors.New("sequences use more literals than their block has")
	}
	s.Out += copy(dst[s.Out:], literals[s.Literal:][:s.NumLiterals])
	s.Literal += s.NumLiterals
	offset := s.Repeats[0]
	if offset == 0 {
		return errors.New("match has offset 0")
	}
	if reach := min(s.Out-s.FrameStart, s.Window); offset > reach {
		return fmt.Errorf("match has offset %d in a window of %d bytes", offset, reach)
	}
	for from, end := s.Out-offset, s.Out+s.NumMatched; s.Out < end; {
		s.Out += copy(dst[s.Out:end], dst[from:s.Out])
	}
	return nil
}
