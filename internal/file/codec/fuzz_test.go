package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// FuzzFraming is for what surrounds the compressed blocks: LZ4's three layouts,
// runs of gzip members and zstd frames, and the sizes. The portable set is
// klauspost's decoders.
func FuzzFraming(f *testing.F) {
	const maxSize = 1 << 16
	rng := rand.New(rand.NewPCG(6, 6))
	for _, l := range layouts {
		for _, size := range []int{0, 5, 300} {
			f.Add(uint8(l.codec), l.compress(pageData(rng, size)), uint16(size), uint8(rng.Uint32()))
		}
	}
	in, out := kerneltest.NewGuard(f, maxSize), kerneltest.NewGuard(f, maxSize+Slack)
	f.Fuzz(func(t *testing.T, number uint8, src []byte, size uint16, spare uint8) {
		c := format.Codec(number) % (format.LZ4Raw + 1)
		if c == format.LZO || len(src) > maxSize {
			return
		}
		// The two destinations start out different, so a byte that is left unwritten shows.
		want := make([]byte, size)
		var wantErr error
		kerneltest.Portable(func() { wantErr = Decompress(c, want, src) })
		got := kerneltest.AtEnd(out, bytes.Repeat([]byte{0xa5}, int(size)+int(spare)))[:size]
		err := Decompress(c, got, kerneltest.AtEnd(in, src))
		switch {
		case err != nil:
			wantCorrupt(t, c, err)
			// klauspost gives a match offset of 0 a meaning in both. Their own targets tell that case apart.
			if wantErr == nil && c != format.Snappy && c != format.Zstd {
				t.Fatalf("%v: only the kernels fail: %v", c, err)
			}
		case wantErr != nil && c != format.Zstd: // whose portable decoder limits the window
			t.Fatalf("%v: only the portable decoder fails: %v", c, wantErr)
		case wantErr == nil && !bytes.Equal(got, want):
			t.Fatalf("%v: got % x, want % x", c, got, want)
		}
	})
}
