package codec

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/andybalholm/brotli"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func brotliAt(level int, data []byte) []byte {
	return through(data, func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, level) })
}

// FuzzBrotli compares the Brotli decoder with an independent one.
func FuzzBrotli(f *testing.F) {
	const maxSize = 1 << 16
	rng := rand.New(rand.NewPCG(7, 7))
	for level := range brotli.BestCompression + 1 {
		f.Add(brotliAt(level, pageData(rng, 100*level)))
		f.Add(brotliAt(level, []byte("Words of the built-in dictionary: INFORMATION, government and University.")))
		// The output wraps around the smallest window.
		f.Add(through(pageData(rng, 3000), func(w io.Writer) io.WriteCloser {
			return brotli.NewWriterOptions(w, brotli.WriterOptions{Quality: level, LGWin: 10})
		}))
	}
	out := kerneltest.NewGuard(f, maxSize)
	f.Fuzz(func(t *testing.T, src []byte) {
		want, wantErr := io.ReadAll(io.LimitReader(brotli.NewReader(bytes.NewReader(src)), maxSize))
		if len(src) == 0 || len(want) == maxSize {
			return
		}
		got := kerneltest.AtEnd(out, make([]byte, len(want)))
		err := Decompress(format.Brotli, got, src)
		if (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("got % x, %v; want % x, %v", got, err, want, wantErr)
		}
	})
}

func BenchmarkBrotli(b *testing.B) {
	for _, size := range []int{8 << 10, 1 << 20} {
		dst := pageData(rand.New(rand.NewPCG(8, 8)), size)
		src := brotliAt(6, dst)
		b.Run(fmt.Sprint("size=", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				if err := Decompress(format.Brotli, dst, src); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
