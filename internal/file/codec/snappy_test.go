package codec

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// snappyGuards holds the guarded memory for blocks and outputs of up to limit bytes.
type snappyGuards struct {
	dst, src kerneltest.Guard
	limit    int
}

func newSnappyGuards(tb testing.TB, limit int) snappyGuards {
	return snappyGuards{kerneltest.NewGuard(tb, limit+Slack), kerneltest.NewGuard(tb, limit+Slack), limit}
}

// check compares Decompress with the reference, against each guard page, and reports whether the block is valid.
func (g snappyGuards) check(t *testing.T, block []byte, dstSpare, srcSpare int) bool {
	t.Helper()
	size, err := snappy.DecodedLen(block)
	if err != nil || size > g.limit || len(block) > g.limit {
		return false
	}
	want, wantErr := snappy.DecodeStrict(nil, block)
	if got := Verbatim(format.Snappy, block, size); got != nil && (wantErr != nil || !bytes.Equal(got, want)) {
		t.Fatalf("a block of %d bytes is wrongly taken to be verbatim", len(block))
	}
	for _, place := range []func(kerneltest.Guard, []byte) []byte{kerneltest.AtStart[byte], kerneltest.AtEnd[byte]} {
		// What follows the block looks like more elements, of a kind that varies with its length.
		src := place(g.src, slices.Concat(block, bytes.Repeat([]byte{byte(len(block) % 8)}, srcSpare)))[:len(block)]
		dst := place(g.dst, bytes.Repeat([]byte{0xa5}, size+dstSpare))[:size]
		err := Decompress(format.Snappy, dst, src)
		if wantErr != nil {
			wantCorrupt(t, format.Snappy, err)
		} else if err != nil || !bytes.Equal(dst, want) {
			t.Fatalf("%d bytes from %d, with %d and %d to spare: wrong output, error %v", size, len(block), dstSpare, srcSpare, err)
		}
	}
	return wantErr == nil
}

// randomSnappyBlock has elements in every form, including those that no encoder would choose.
func randomSnappyBlock(rng *rand.Rand, atLeast int) []byte {
	var body []byte
	field := func(value, size int) {
		body = append(body, binary.LittleEndian.AppendUint32(nil, uint32(value))[:size]...)
	}
	size, lengthLog, offsetLog, oddness := 0, 3+rng.IntN(4), 3+rng.IntN(16), 1+rng.IntN(40)
	hasRuns := rng.IntN(3) == 0
	for size < atLeast {
		length, odd := 1+rng.IntN(1<<rng.IntN(lengthLog+1)), rng.IntN(oddness) == 0
		offset := 1 + rng.IntN(max(1, min(size, 1<<(3+rng.IntN(offsetLog)))))
		switch {
		case size == 0 || rng.IntN(3) == 0:
			if odd || length > 60 {
				fieldSize := 1 + rng.IntN(4)
				length = 1 + rng.IntN(1<<rng.IntN(min(8*fieldSize, 11)+1))
				body = append(body, byte(59+fieldSize)<<2)
				field(length-1, fieldSize)
			} else {
				body = append(body, byte(length-1)<<2)
			}
			for range length {
				body = append(body, byte(rng.Uint32()))
			}
		case hasRuns && size >= 8 && rng.IntN(4) == 0:
			copied, values := 4+rng.IntN(4), 1+rng.IntN(40)
			for range values {
				body = append(body, byte((copied-4)<<2|1), 8, byte(7-copied)<<2)
				field(int(rng.Int32()), 8-copied)
			}
			length = 8 * values
		case odd || offset >= 1<<16:
			body = append(body, byte(length-1)<<2|3)
			field(offset, 4)
		case offset < 1<<11 && rng.IntN(2) == 0:
			length = 4 + rng.IntN(8)
			body = append(body, byte(offset>>8<<5|(length-4)<<2|1), byte(offset))
		default:
			body = append(body, byte(length-1)<<2|2)
			field(offset, 2)
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), body...)
}

func mutateSnappyBlock(rng *rand.Rand, block []byte) []byte {
	block = bytes.Clone(block)
	at := rng.IntN(len(block))
	if rng.IntN(3) == 0 {
		at = max(at, len(block)-1-rng.IntN(8))
	}
	switch rng.IntN(6) {
	case 0:
		return block[:at]
	case 1:
		return slices.Insert(block, at+1, byte(rng.Uint32()), byte(rng.Uint32()))
	case 2:
		return slices.Delete(block, at, at+1)
	case 3:
		copy(block[at:], bytes.Repeat([]byte{byte(-rng.IntN(2))}, 1+rng.IntN(5)))
	default:
		block[at] ^= 1 << rng.IntN(8)
	}
	return block
}

func TestSnappyAgreesWithReference(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		guards, rng := newSnappyGuards(t, 4<<20), rand.New(rand.NewPCG(5, 1))
		spare := func() int { return []int{0, 128, Slack, rng.IntN(Slack)}[rng.IntN(4)] }
		checkValid := func(block []byte) {
			if !guards.check(t, block, spare(), spare()) {
				t.Fatal("the reference refuses a valid block")
			}
		}
		for range 1000 {
			size := rng.IntN(1 << rng.IntN(15))
			block := randomSnappyBlock(rng, size)
			if rng.IntN(3) == 0 {
				block = encodeSnappy(snappyKinds[rng.IntN(len(snappyKinds))].page(rng, size))
			}
			checkValid(block)
			for range 8 {
				guards.check(t, mutateSnappyBlock(rng, block), spare(), spare())
			}
		}
		// These take several calls of the assembly.
		checkValid(randomSnappyBlock(rng, 2<<20))
		checkValid(snappy.Encode(nil, pageData(rng, 3<<20)))
		checkValid(snappy.Encode(nil, make([]byte, 3<<20)))
	})
}

var invalidSnappyBlocks = map[string]string{
	"S2's repeat of the last offset": "\x0a\x04ab\x01\x02\x01\x00",
	"S2's repeat with a length byte": "\x0e\x04ab\x01\x02\x15\x00\x00",
	"offset 0 in two bytes":          "\x06\x04ab\x0e\x00\x00",
	"offset 0 in four bytes":         "\x06\x04ab\x0f\x00\x00\x00\x00",
	"an offset of 32 bits":           "\x06\x04ab\x0f\xff\xff\xff\xff",
	"a length of 32 bits":            "\x06\x04ab\xfc\xfe\xff\xff\xffcdef",
}

func TestSnappyRefusesInvalidElements(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		guards := newSnappyGuards(t, 1<<10)
		for name, block := range invalidSnappyBlocks {
			if guards.check(t, []byte(block), 0, 0) || guards.check(t, []byte(block), Slack, Slack) {
				t.Errorf("%s is taken to be valid", name)
			}
		}
	})
}

func TestVerbatim(t *testing.T) {
	for _, size := range []int{1, 60, 61, 256, 257, 1 << 16} {
		data := make([]byte, size)
		must(rand.NewChaCha8([32]byte{}).Read(data))
		block := snappy.Encode(nil, data)
		if !bytes.Equal(Verbatim(format.Snappy, block, size), data) {
			t.Errorf("%d random bytes are not found in their block", size)
		}
		if Verbatim(format.Snappy, block, size-1) != nil || Verbatim(format.Snappy, block[:len(block)-1], size) != nil ||
			Verbatim(format.LZ4Raw, block, size) != nil {
			t.Errorf("%d bytes: a wrong size or codec passes", size)
		}
	}
}

func FuzzSnappy(f *testing.F) {
	guards, rng := newSnappyGuards(f, 1<<16), rand.New(rand.NewPCG(5, 2))
	for _, kind := range snappyKinds {
		f.Add(encodeSnappy(kind.page(rng, 500)), uint8(0), uint8(128))
		f.Add(randomSnappyBlock(rng, 500), uint8(128), uint8(255))
	}
	for _, block := range invalidSnappyBlocks {
		f.Add([]byte(block), uint8(255), uint8(255))
	}
	f.Fuzz(func(t *testing.T, block []byte, dstSpare, srcSpare uint8) {
		guards.check(t, block, int(dstSpare), int(srcSpare))
		kerneltest.Portable(func() { guards.check(t, block, int(dstSpare), int(srcSpare)) })
	})
}
