package decode

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// pageSlack is the spare capacity that the reader gives a page.
const pageSlack = 64

// withPageSlack returns a copy of src with the spare capacity of a page.
func withPageSlack(src []byte) []byte { return slices.Grow(slices.Clone(src), pageSlack) }

// eachGuardedPage runs body on copies of src that touch a guard page: at their
// start, and at their end after various amounts of spare capacity full of junk.
func eachGuardedPage(g kerneltest.Guard, rng *rand.Rand, src []byte, body func(src []byte)) {
	for _, spare := range []int{0, rng.IntN(pageSlack), pageSlack} {
		body(kerneltest.AtEnd(g, slices.Concat(src, junkBytes(rng, spare)))[:len(src)])
	}
	body(kerneltest.AtStart(g, slices.Concat(src, junkBytes(rng, pageSlack)))[:len(src)])
}

func junkBytes(rng *rand.Rand, n int) []byte {
	out := make([]byte, n)
	for i := range out {
		out[i] = byte(rng.Uint32())
	}
	return out
}

// readAndSkip takes a decoder through its n values in steps of random sizes,
// and checks that it then refuses to go on.
func readAndSkip(t *testing.T, rng *rand.Rand, n int, read func(from, to int), skip func(n int) error) {
	t.Helper()
	for pos := 0; pos < n; {
		step := min(n-pos, rng.IntN(4<<rng.IntN(9)))
		if rng.IntN(4) > 0 {
			read(pos, pos+step)
		} else if err := skip(step); err != nil {
			t.Fatalf("skip %d values at %d of %d: %v", step, pos, n, err)
		}
		pos += step
	}
	read(n, n)
	wantCorruptValues(t, skip(1), "ends early")
}

func wantCorruptValues(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got error %v, want a corrupt one with %q", err, cause)
	}
}

// benchValues times body, which decodes n values to size bytes.
func benchValues(b *testing.B, n, size int, body func() error) {
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		if err := body(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)*float64(n)/float64(b.Elapsed().Nanoseconds()), "values/ns")
}

// benchValuesCopy is the yardstick for benchValues: a plain copy of as many bytes.
func benchValuesCopy(b *testing.B, n, size int) {
	dst, src := make([]byte, size), slices.Repeat([]byte{1}, size)
	b.Run("impl=copy", func(b *testing.B) {
		benchValues(b, n, size, func() error {
			copy(dst, src)
			return nil
		})
	})
}
