package zstd

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

const maxTestSize = 1 << 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encoder(options ...zstd.EOption) *zstd.Encoder {
	return must(zstd.NewWriter(nil, append([]zstd.EOption{
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true),
		zstd.WithAllLitEntropyCompression(true),
	}, options...)...))
}

func encoders() []*zstd.Encoder {
	return []*zstd.Encoder{
		encoder(),
		encoder(zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(true)),
		encoder(zstd.WithEncoderLevel(zstd.SpeedBetterCompression), zstd.WithSingleSegment(true)),
		encoder(zstd.WithWindowSize(minWindow), zstd.WithSingleSegment(false)),
	}
}

func newReference() *zstd.Decoder {
	return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
		zstd.WithDecoderMaxWindow(15<<38), zstd.WithDecoderMaxMemory(1<<42)))
}

// A harness decodes between guard pages.
type harness struct {
	decoder   *Decoder
	reference *zstd.Decoder
	in, out   kerneltest.Guard
}

func newHarness(tb testing.TB) harness {
	return harness{new(Decoder), newReference(), kerneltest.NewGuard(tb, 2*maxTestSize), kerneltest.NewGuard(tb, 2*maxTestSize)}
}

// decode checks that the kernels, at either guard page, and the portable loops have one result.
func (h harness) decode(t *testing.T, src []byte, size int) (want []byte, wantErr error) {
	t.Helper()
	want = make([]byte, size)
	kerneltest.Portable(func() {
		var n int
		n, wantErr = h.decoder.Decode(want, src)
		want = want[:n]
	})
	for i, place := range []func(kerneltest.Guard, []byte) []byte{
		kerneltest.AtStart[byte], kerneltest.AtEnd[byte], kerneltest.AtEnd[byte],
	} {
		dst := place(h.out, make([]byte, size+i/2*asm.ZstdOvershoot))[:size]
		n, err := h.decoder.Decode(dst, place(h.in, src))
		if (err == nil) != (wantErr == nil) || !bytes.Equal(dst[:n], want) {
			t.Fatalf("kernels give %d bytes, %v; portable loops %d, %v", n, err, len(want), wantErr)
		}
	}
	return want, wantErr
}

// compare checks that the reference has the same result.
func (h harness) compare(t *testing.T, src []byte, size int) {
	t.Helper()
	got, err := h.decode(t, src, size)
	want, wantErr := h.reference.DecodeAll(src, make([]byte, 0, size))
	if errors.Is(wantErr, zstd.ErrWindowSizeExceeded) {
		return // on 32-bit machines, the reference wants a window to fit in an int
	}
	if (err == nil) != (wantErr == nil && len(want) <= size) || err == nil && !bytes.Equal(got, want) {
		t.Errorf("got %d bytes, %v; the reference %d, %v; from %.60x", len(got), err, len(want), wantErr, src)
	}
}

func TestRoundTrip(t *testing.T) {
	h, r := newHarness(t), rand.New(rand.NewPCG(1, 1))
	for _, e := range encoders() {
		for _, k := range kinds {
			for _, size := range []int{0, 1, r.IntN(100), r.IntN(1000), r.IntN(20_000), 300_000} {
				page := k.page(r, size)
				if got, err := h.decode(t, e.EncodeAll(page, nil), size); err != nil || !bytes.Equal(got, page) {
					t.Fatalf("%d bytes of %s: wrong output, error %v", size, k.name, err)
				}
			}
		}
	}
}

func TestMutatedInputAgreesWithReference(t *testing.T) {
	h, r := newHarness(t), rand.New(rand.NewPCG(2, 2))
	for _, e := range encoders() {
		for _, k := range kinds {
			for range 8 {
				size := r.IntN(64 << r.IntN(8))
				frame := e.EncodeAll(k.page(r, size), nil)
				for range 100 {
					src := slices.Clone(frame)
					switch at := r.IntN(len(src)); r.IntN(8) {
					case 0:
						src = src[:at]
					case 1:
						src[at] = byte(r.Uint32())
					case 2:
						src[r.IntN(at+1)/4] ^= 1 << r.IntN(8) // the headers
					default:
						src[at] ^= 1 << r.IntN(8)
					}
					h.compare(t, src, size+r.IntN(2)*100)
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 3))
	for _, e := range encoders() {
		for _, k := range kinds {
			f.Add(e.EncodeAll(k.page(r, 1500), nil), uint16(1500))
		}
	}
	h := newHarness(f)
	f.Fuzz(func(t *testing.T, src []byte, size uint16) {
		h.compare(t, src[:min(len(src), maxTestSize)], int(size))
	})
}

func BenchmarkDecode(b *testing.B) {
	own, reference, e := new(Decoder), newReference(), encoder()
	for _, k := range kinds {
		for _, size := range []int{2 << 10, 1 << 20} {
			src := e.EncodeAll(k.page(rand.New(rand.NewPCG(4, 4)), size), nil)
			dst := make([]byte, size, size+asm.ZstdOvershoot)
			run := func(impl string, decode func()) {
				b.Run(fmt.Sprintf("kind=%s/size=%d/impl=%s", k.name, size, impl), func(b *testing.B) {
					b.SetBytes(int64(size))
					b.ReportAllocs()
					for b.Loop() {
						decode()
					}
				})
			}
			run("klauspost", func() { must(reference.DecodeAll(src, dst[:0])) })
			run("own", func() { must(own.Decode(dst, src)) })
		}
	}
}
