package codec

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func forEachLayout(t *testing.T, test func(t *testing.T, l layout, rng *rand.Rand)) {
	for i, l := range layouts {
		t.Run(l.name, func(t *testing.T) { test(t, l, rand.New(rand.NewPCG(1, uint64(i)))) })
	}
}

// decompressFenced also checks that nothing past the slack is written.
func decompressFenced(t *testing.T, c format.Codec, size, spare int, src []byte) ([]byte, error) {
	t.Helper()
	buffer := bytes.Repeat([]byte{0xa5}, size+spare+64)
	err := Decompress(c, buffer[:size:size+spare], src)
	if fence := buffer[size+min(spare, Slack):]; bytes.Count(fence, []byte{0xa5}) != len(fence) {
		t.Fatalf("wrote past %d bytes with %d to spare", size, spare)
	}
	return buffer[:size], err
}

func wantCorrupt(t *testing.T, c format.Codec, err error) {
	t.Helper()
	if !errors.Is(err, errs.ErrCorrupt) || errors.Is(err, io.EOF) || !strings.Contains(err.Error(), c.String()) {
		t.Fatalf("got %v, want a corrupt %v page", err, c)
	}
}

func bytesAllocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestRoundTrip(t *testing.T) {
	forEachLayout(t, func(t *testing.T, l layout, rng *rand.Rand) {
		for _, size := range []int{0, 1, 2, 15, 100, 4097, 1 << 16, 300_000} {
			data := pageData(rng, size)
			src := l.compress(data)
			for _, spare := range []int{0, 7, Slack, 4 * Slack} {
				if got, err := decompressFenced(t, l.codec, size, spare, src); err != nil || !bytes.Equal(got, data) {
					t.Fatalf("%d bytes with %d to spare: wrong output, error %v", size, spare, err)
				}
			}
		}
		if err := Decompress(l.codec, nil, l.compress(nil)); err != nil {
			t.Errorf("into nil: %v", err)
		}
	})
}

func TestEmptyPages(t *testing.T) {
	for c := format.Uncompressed; c <= format.LZ4Raw; c++ {
		if err := Decompress(c, nil, nil); err != nil {
			t.Errorf("%v: %v", c, err)
		}
	}
	if err := Decompress(format.LZ4, nil, []byte{0, 0, 0, 0}); err != nil {
		t.Errorf("Hadoop's empty block: %v", err)
	}
}

func TestGzipIgnoresPadding(t *testing.T) {
	got, err := decompressFenced(t, format.Gzip, 4, 0, append(gzipMember([]byte("data")), 0, 0, 0))
	if err != nil || string(got) != "data" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnotherSizeIsCorrupt(t *testing.T) {
	forEachLayout(t, func(t *testing.T, l layout, rng *rand.Rand) {
		src := l.compress(pageData(rng, 1000))
		for _, size := range []int{0, 1, 500, 999, 1001, 2000} {
			for _, spare := range []int{0, Slack} {
				_, err := decompressFenced(t, l.codec, size, spare, src)
				wantCorrupt(t, l.codec, err)
			}
		}
		wantCorrupt(t, l.codec, Decompress(l.codec, nil, src))
		if _, err := decompressFenced(t, l.codec, 1000, 0, src); err != nil {
			t.Errorf("after a decoder stopped in mid-page: %v", err)
		}
	})
}

// Truncation may remove only an empty last piece, and damage may hit only literals, so neither need fail.
// After each, the reused decoder must still work.
func TestDamage(t *testing.T) {
	forEachLayout(t, func(t *testing.T, l layout, rng *rand.Rand) {
		data := pageData(rng, 600)
		src := l.compress(data)
		for size := range src {
			if got, err := decompressFenced(t, l.codec, len(data), Slack, src[:size:size]); err != nil {
				wantCorrupt(t, l.codec, err)
			} else if !bytes.Equal(got, data) {
				t.Fatalf("%d of %d bytes give wrong output and no error", size, len(src))
			}

			damaged := bytes.Clone(src)
			damaged[size] ^= byte(1 + rng.IntN(255))
			if _, err := decompressFenced(t, l.codec, len(data), rng.IntN(2*Slack), damaged); err != nil {
				wantCorrupt(t, l.codec, err)
			}
			if got, err := decompressFenced(t, l.codec, len(data), 0, src); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("after damage at byte %d, a sound page gives wrong output, error %v", size, err)
			}
		}
	})
}

// Zeros compress as far as the encoder can go, and make a bomb for a small page.
func TestZeros(t *testing.T) {
	zeros := make([]byte, 4<<20)
	forEachLayout(t, func(t *testing.T, l layout, _ *rand.Rand) {
		src := l.compress(zeros)
		if err := Check(l.codec, len(src), len(zeros)); err != nil {
			t.Error(err)
		}
		dst := make([]byte, 1000)
		wantCorrupt(t, l.codec, Decompress(l.codec, dst, src))
		limit := uint64(1 << 19) // zstd notices only after appending a block
		if l.allocates || l.codec == format.Brotli {
			limit = 12 << 20 // the window, or two blocks
		}
		if n := bytesAllocated(func() { wantCorrupt(t, l.codec, Decompress(l.codec, dst, src)) }); n > limit {
			t.Errorf("allocated %d bytes for a page of %d", n, len(dst))
		}
	})
}

func TestZstdWindowIsNotAllocated(t *testing.T) {
	src, dst := zstdStream(30)(pageData(rand.New(rand.NewPCG(2, 2)), 1000)), make([]byte, 1000)
	zstdDecoders.idle = nil
	var err error
	if n := bytesAllocated(func() { err = Decompress(format.Zstd, dst, src) }); err != nil || n > 4<<20 {
		t.Errorf("a new decoder allocated %d bytes, error %v", n, err)
	}
}

func TestZstdTakesAnyWindow(t *testing.T) {
	const rawBlock = "\x21\x00\x00data"
	kerneltest.Each(t, func(t *testing.T) {
		for descriptor := range 256 {
			src := append([]byte{0x28, 0xb5, 0x2f, 0xfd, 0, byte(descriptor)}, rawBlock...)
			if got, err := decompressFenced(t, format.Zstd, 4, 0, src); err != nil || string(got) != "data" {
				t.Fatalf("window descriptor %#x: got %q, %v", descriptor, got, err)
			}
		}
	})
}

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		codec                    format.Codec
		compressed, uncompressed int
		want                     error
	}{
		{format.LZO, 10, 10, errs.ErrUnsupported},
		{8, 10, 10, errs.ErrUnsupported},
		{-1, 10, 10, errs.ErrUnsupported},
		{format.Uncompressed, 10, 10, nil},
		{format.Uncompressed, 10, 11, errs.ErrCorrupt},
		{format.Snappy, 0, 0, nil},
		{format.Snappy, 0, 1, errs.ErrCorrupt},
		{format.Snappy, -1, 0, errs.ErrCorrupt},
		{format.Snappy, 1, -1, errs.ErrCorrupt},
		{format.Snappy, 300, 6400, nil},
		{format.Snappy, 300, 7000, errs.ErrCorrupt},
		{format.Gzip, 1000, 2 << 20, errs.ErrCorrupt},
		{format.LZ4, 1000, 1 << 18, errs.ErrCorrupt},
		{format.LZ4Raw, 1000, 1 << 18, errs.ErrCorrupt},
		{format.Zstd, 1000, 1 << 25, errs.ErrCorrupt},
		{format.Brotli, 100, math.MaxInt32, errs.ErrCorrupt},
		{format.Brotli, math.MaxInt, math.MaxInt, nil},
	} {
		err := Check(c.codec, c.compressed, c.uncompressed)
		if !errors.Is(err, c.want) || errors.Is(err, errs.ErrUnsupported) && !strings.Contains(err.Error(), "unsupported") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestWarmDecodersDoNotAllocate(t *testing.T) {
	forEachLayout(t, func(t *testing.T, l layout, rng *rand.Rand) {
		if l.allocates {
			t.Skip("the library allocates for each page")
		}
		if kerneltest.PoolsLeak && (l.codec == format.Zstd || l.codec == format.Brotli) {
			t.Skip("the decoder keeps its tables in sync.Pools, which the race detector drains at random")
		}
		src := l.compress(pageData(rng, 300_000))
		for _, spare := range []int{0, Slack} {
			dst := make([]byte, 300_000, 300_000+spare)
			allocs := testing.AllocsPerRun(5, func() {
				if err := Decompress(l.codec, dst, src); err != nil {
					t.Fatal(err)
				}
			})
			if allocs > 0 {
				t.Errorf("%v allocations a page with %d bytes to spare", allocs, spare)
			}
		}
	})
}

func TestConcurrentUse(t *testing.T) {
	forEachLayout(t, func(t *testing.T, l layout, rng *rand.Rand) {
		var group sync.WaitGroup
		for range 4 {
			data := pageData(rng, 20_000)
			src, dst := l.compress(data), make([]byte, len(data))
			group.Go(func() {
				for range 10 {
					if err := Decompress(l.codec, dst, src); err != nil || !bytes.Equal(dst, data) {
						t.Errorf("wrong output, error %v", err)
					}
				}
			})
		}
		group.Wait()
	})
}

func BenchmarkDecompress(b *testing.B) {
	data := pageData(rand.New(rand.NewPCG(3, 3)), 512<<10)
	dst := make([]byte, len(data), len(data)+Slack)
	for _, l := range layouts {
		b.Run("codec="+l.name, func(b *testing.B) {
			src := l.compress(data)
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if err := Decompress(l.codec, dst, src); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
