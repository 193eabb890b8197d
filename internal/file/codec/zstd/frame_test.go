package zstd

import (
	"bytes"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// frame builds a frame with the given header, which follows the magic number.
func frame(header string, blocks ...[]byte) []byte {
	data := append(le.AppendUint32(nil, frameMagic), header...)
	for i, b := range blocks {
		data = append(data, b...)
		if i == len(blocks)-1 {
			data[len(data)-len(b)] |= 1
		}
	}
	return data
}

// Frame headers without a content size.
const (
	smallWindow = "\x00\x00"
	hugeWindow  = "\x00\xff"
)

func block(kind, size int, content ...byte) []byte {
	return append(le.AppendUint32(nil, uint32(size<<3|kind<<1))[:3], content...)
}

func rawBlock(text string) []byte { return block(raw, len(text), []byte(text)...) }

// sequenceBlock has a sequence for each offset value: 1 to 3 for repeats, else
// the offset plus 3. Its tables have one symbol, so the values must share their
// highest bit, and the lengths must have no extra bits.
func sequenceBlock(literals string, numLiterals, numMatched int, values ...int) []byte {
	code := bits.Len(uint(values[0])) - 1
	content := le.AppendUint16(nil, uint16(len(literals)<<4|1<<2)) // raw, with a size of 12 bits
	content = append(content, literals...)
	content = append(content, byte(128+len(values)>>8), byte(len(values)), 0b010101<<2, byte(numLiterals), byte(code), byte(numMatched-3))
	stream := make([]byte, code*len(values)/8+1)
	for bit := range code * len(values) {
		stream[bit/8] |= byte(values[len(values)-1-bit/code]>>(bit%code)&1) << (bit % 8)
	}
	stream[len(stream)-1] |= 1 << (code * len(values) % 8)
	return block(compressed, len(content)+len(stream), append(content, stream...)...)
}

func TestFrames(t *testing.T) {
	abc, skippable := rawBlock("abc"), []byte("\x5a\x2a\x4d\x18\x02\x00\x00\x00??")
	filler := block(repeatedByte, 1000, 'x')
	h := newHarness(t)
	for name, c := range map[string]struct {
		src       []byte
		want, err string
	}{
		"raw and repeated": {src: frame(hugeWindow, abc, block(repeatedByte, 5, 'x'), rawBlock("")), want: "abcxxxxx"},
		"several frames":   {src: slices.Concat(skippable, frame("\x20\x03", abc), skippable, frame(smallWindow, abc)), want: "abcabc"},
		"dictionary 0":     {src: frame("\x01\x00\x00", abc), want: "abc"},
		"size of 8 bytes":  {src: frame("\xe0\x03\x00\x00\x00\x00\x00\x00\x00", abc), want: "abc"},
		"sequences":        {src: frame(smallWindow, abc, sequenceBlock("12.", 1, 3, 3+4, 3+1)), want: "abc1abc2222."},

		"dictionary":      {src: frame("\x01\x00\x07", abc), err: "dictionary 7"},
		"wrong size":      {src: frame("\x20\x04", abc), err: "3 bytes states 4"},
		"wrong checksum":  {src: append(frame("\x04\x00", abc), "1234"...), err: "checksum"},
		"no checksum":     {src: frame("\x04\x00", abc), err: "ends early"},
		"trailing bytes":  {src: append(frame(smallWindow, abc), "1234"...), err: "magic"},
		"short skippable": {src: skippable[:9], err: "ends early"},
		"reserved block":  {src: frame(smallWindow, block(3, 0)), err: "reserved"},
		"large block":     {src: frame(smallWindow, block(repeatedByte, 1025, 'x')), err: "larger"},
		"too long":        {src: frame(hugeWindow, block(repeatedByte, 5000, 'x')), err: "destination"},
		"offset 0":        {src: frame(smallWindow, filler, rawBlock("12345678"), sequenceBlock("", 0, 3, 3, 3, 3)), err: "offset 0"},
		"beyond window":   {src: frame(smallWindow, filler, filler, sequenceBlock("", 0, 3, 3+1024, 3+1025, 3+1024)), err: "offset 1025"},
		"few literals":    {src: frame(smallWindow, filler, sequenceBlock("1", 9, 3, 4, 4, 4, 4)), err: "more literals"},
		"earlier frame": {
			src: append(frame(smallWindow, filler), frame(smallWindow, abc, sequenceBlock("", 0, 3, 3+3, 3+4, 3+4), sequenceBlock("", 0, 3, 3+13, 3+13))...),
			err: "offset 13",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := h.decode(t, c.src, 4096)
			if string(got) != c.want || (err == nil) != (c.err == "") || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("got %q, %v; want %q, %q", got, err, c.want, c.err)
			}
			h.compare(t, c.src, 4096)
		})
	}
}

// Encoders seldom write some of the repeats, and few of the overlaps.
func TestEveryShortSequence(t *testing.T) {
	h, r := newHarness(t), rand.New(rand.NewPCG(5, 5))
	random := func(n int) string {
		data := make([]byte, n)
		for i := range data {
			data[i] = byte(r.Uint32())
		}
		return string(data)
	}
	for numMatched := 3; numMatched <= 34; numMatched++ {
		for _, numLiterals := range []int{0, 1, 15} {
			blocks := [][]byte{rawBlock(random(200))}
			for _, code := range []int{2, 3, 4, 5, 6, 1, 0} {
				values := make([]int, 40)
				for i := range values {
					values[i] = 1<<code + r.IntN(1<<code)
				}
				blocks = append(blocks, sequenceBlock(random(len(values)*numLiterals), numLiterals, numMatched, values...))
			}
			h.compare(t, frame(hugeWindow, blocks...), 200+7*40*(numLiterals+numMatched))
		}
	}
}

// A frame must not use the tables that the one before has left.
func TestTablesEndWithTheirFrame(t *testing.T) {
	h := newHarness(t)
	page := kinds[0].page(rand.New(rand.NewPCG(6, 6)), 5000)
	for name, content := range map[string][]byte{
		"Huffman": {1<<4 | treeless, 1 << 6, 0, 0xff, 0},
		"FSE":     {0, 1, 0b111111 << 2, 0xff},
	} {
		src := append(encoder().EncodeAll(page, nil), frame(smallWindow, block(compressed, len(content), content...))...)
		if _, err := h.decode(t, src, 6000); err == nil || !strings.Contains(err.Error(), name+" table that its frame has not given") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
}

// Many extra bits make the kernel load the stream twice for one sequence.
func TestLongSequences(t *testing.T) {
	h, r := newHarness(t), rand.New(rand.NewPCG(7, 7))
	var page []byte
	for len(page) < maxTestSize-1<<16 {
		for range 1 + r.IntN(1<<r.IntN(13)) {
			page = le.AppendUint64(page, r.Uint64())
		}
		from := page[r.IntN(len(page)):]
		page = append(page, from[:min(len(from), r.IntN(1<<r.IntN(16)))]...)
	}
	if got, err := h.decode(t, encoder().EncodeAll(page, nil), len(page)); err != nil || !bytes.Equal(got, page) {
		t.Errorf("wrong output, error %v", err)
	}
}
