package codec

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// FuzzFraming is for what surrounds the compressed blocks: LZ4's three layouts,
// runs of gzip members and zstd frames, and the sizes. Both kernel sets must
// give the same bytes, or both refuse.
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
		want := make([]byte, size, int(size)+int(spare))
		var wantErr error
		kerneltest.Portable(func() { wantErr = Decompress(c, want, src) })
		got := kerneltest.AtEnd(out, bytes.Repeat([]byte{0xa5}, int(size)+int(spare)))[:size]
		err := Decompress(c, got, kerneltest.AtEnd(in, src))
		if err != nil {
			wantCorrupt(t, c, err)
		}
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%v: the kernels give % x, %v; the portable decoder % x, %v", c, got, err, want, wantErr)
		}
	})
}
