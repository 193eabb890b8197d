package kernel

import (
	"hash/crc32"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func TestCRC32(t *testing.T) {
	data := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{15}).Read(data)
	guard := kerneltest.NewGuard(t, len(data))
	kerneltest.Each(t, func(t *testing.T) {
		for n := range len(data) {
			want := crc32.ChecksumIEEE(data[:n])
			first, last := CRC32(kerneltest.AtStart(guard, data[:n])), CRC32(kerneltest.AtEnd(guard, data[:n]))
			if first != want || last != want {
				t.Fatalf("%d bytes give %08x and %08x, not %08x", n, first, last, want)
			}
		}
	})
}

func BenchmarkCRC32(b *testing.B) {
	data := make([]byte, 64<<10)
	kerneltest.Each(b, func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			CRC32(data)
		}
	})
}
