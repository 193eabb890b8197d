package kernel

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func TestEscapeJSON(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, oneIn := range []int{1, 4, 50} {
			src := make([]byte, n)
			for i := range src {
				src[i] = byte(' ' + f.IntN(95))
				if f.IntN(oneIn) == 0 {
					src[i] = "\"\\\n\r\t"[f.IntN(5)]
				}
			}
			end := f.IntN(2*n + 1)
			if end < n {
				src[end] = []byte{0, 0x1f, 0x7f, 0x80, 0xff}[f.IntN(5)]
			}
			end = min(end, n)
			want := strconv.Quote(string(src[:end])) // Go has the same escapes for these bytes
			dst := guarded(f, 0, make([]byte, 2*n))
			written, read := EscapeJSON(dst, guarded(f, 1, src))
			expect(f, dst[:written], []byte(want[1:len(want)-1]), "%q", src)
			expect(f, []int{read}, []int{end}, "the end of %q", src)
		}
	})
}

func BenchmarkEscapeJSON(b *testing.B) {
	src := bytes.Repeat([]byte("\tif name == \"\" {\n\t\treturn errNoName // the caller has checked the others\n\t}\n"), 100)
	dst := make([]byte, 2*len(src))
	kerneltest.Each(b, func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			EscapeJSON(dst, src)
		}
	})
}
