package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

const maxTestBytes = 3 << 20

// A checker compares one reused Decoder, between guard pages, with klauspost's.
type checker struct {
	decoder   Decoder
	reference gzip.Reader
	src, dst  kerneltest.Guard
}

func newJudge(tb testing.TB) *checker {
	return &checker{src: kerneltest.NewGuard(tb, 2*maxTestBytes), dst: kerneltest.NewGuard(tb, 2*maxTestBytes)}
}

// expect returns the reference's output, if it has no more than size bytes, and how much of src is left.
func (j *checker) expect(src []byte, size int) (data []byte, left int, err error) {
	r := bytes.NewReader(src)
	if err := j.reference.Reset(r); err != nil {
		return nil, 0, err
	}
	j.reference.Multistream(false)
	data, err = io.ReadAll(io.LimitReader(&j.reference, int64(size)+1))
	if len(data) > size {
		err = errTooLong
	}
	return data, r.Len(), err
}

// agree returns the output on which both decoders agree, or our error.
func (j *checker) agree(t *testing.T, src []byte, size, spare int) (data []byte, err error) {
	t.Helper()
	want, left, wantErr := j.expect(src, size)
	for _, place := range []func(kerneltest.Guard, []byte) []byte{kerneltest.AtStart[byte], kerneltest.AtEnd[byte]} {
		dst := place(j.dst, make([]byte, size+spare))[:size]
		var n int
		var rest []byte
		n, rest, err = j.decoder.Member(dst, place(j.src, src))
		if (err == nil) != (wantErr == nil) || err == nil && (!bytes.Equal(dst[:n], want) || len(rest) != left) {
			t.Fatalf("%d bytes into %d+%d: got %d bytes, %d left, error %v; want %d, %d, %v",
				len(src), size, spare, n, len(rest), err, len(want), left, wantErr)
		}
	}
	return want, err
}

// sample returns a member of any sort, and its data.
func sample(rng *rand.Rand) (src, data []byte) {
	if rng.IntN(2) == 0 {
		return forge(rng)
	}
	data = draw(rng, kinds[rng.IntN(len(kinds))].next, rng.IntN(1<<rng.IntN(17)))
	return compress(data, []int{gzip.HuffmanOnly, 0, 1, 6, 6}[rng.IntN(5)]), data
}

func mutate(rng *rand.Rand, src []byte) []byte {
	src = bytes.Clone(src)
	at := rng.IntN(min(len(src), 16<<rng.IntN(14))) // often among the code lengths
	switch rng.IntN(6) {
	case 0:
		return src[:at]
	case 1:
		return src[:len(src)-1-min(at, rng.IntN(20))]
	case 2:
		return slices.Delete(src, at, at+1)
	case 3:
		src[at] = byte(rng.Uint32())
	default:
		src[at] ^= 1 << rng.IntN(8)
	}
	return src
}

func TestAgreesWithReference(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		j, rng, seen := newJudge(t), rand.New(rand.NewPCG(1, 1)), map[error]bool{}
		for range 250 {
			src, data := sample(rng)
			for _, spare := range []int{0, 256, rng.IntN(400)} {
				if got, err := j.agree(t, append(src, make([]byte, spare%20)...), len(data), spare); err != nil || !bytes.Equal(got, data) {
					t.Fatalf("a valid member gives wrong output, error %v", err)
				}
				_, err := j.agree(t, src, max(len(data)-rng.IntN(300), 0), spare)
				seen[err] = true
				for range 4 {
					_, err := j.agree(t, mutate(rng, src), len(data), spare)
					seen[err] = true
				}
			}
		}
		for _, err := range []error{
			errTruncated, errTooLong, errHeader, errChecksum, errBlockType, errStored, errLengths, errSymbol, errDistance,
		} {
			if !seen[err] {
				t.Errorf("no input caused %q", err)
			}
		}
	})
}

func TestBlockLongerThanOneCall(t *testing.T) {
	data := bytes.Repeat(draw(rand.New(rand.NewPCG(2, 2)), kinds[0].next, 32_000), maxTestBytes/32_000)
	if _, err := newJudge(t).agree(t, compress(data, 6), len(data), 0); err != nil {
		t.Error(err)
	}
}

func TestLongName(t *testing.T) {
	j, src := newJudge(t), compress(nil, 6)
	src[3] = flagName
	for size, want := range map[int]error{511: nil, 512: errHeader} {
		named := slices.Concat(src[:headerBytes], bytes.Repeat([]byte{'n'}, size), []byte{0}, src[headerBytes:])
		if _, err := j.agree(t, named, 0, 0); !errors.Is(err, want) {
			t.Errorf("a name of %d bytes: got %v, want %v", size, err, want)
		}
	}
}

func FuzzMember(f *testing.F) {
	j, rng := newJudge(f), rand.New(rand.NewPCG(3, 3))
	for range 60 {
		if src, data := sample(rng); len(data) < 4<<10 { // long members slow the search down
			f.Add(src, uint16(len(data)), uint8(rng.Uint32()))
		}
	}
	f.Fuzz(func(t *testing.T, src []byte, size uint16, spare uint8) {
		src = bytes.Clone(src[:min(len(src), maxTestBytes)])
		// A wrong trailer would make both decoders fail, and hide whether their outputs differ.
		if data, left, err := j.expect(src, int(size)); errors.Is(err, gzip.ErrChecksum) {
			trailer := src[len(src)-left-trailerBytes:]
			binary.LittleEndian.PutUint64(trailer, uint64(len(data))<<32|uint64(crc32.ChecksumIEEE(data)))
		}
		_, _ = j.agree(t, src, int(size), 2*int(spare))
	})
}

func BenchmarkMember(b *testing.B) {
	for _, kind := range kinds {
		for _, size := range []int{4 << 10, 1 << 20} {
			data := draw(rand.New(rand.NewPCG(4, 4)), kind.next, size)
			src, dst, j := compress(data, 6), make([]byte, size, size+256), new(checker)
			run := func(impl string, decode func() error) {
				b.Run(fmt.Sprintf("kind=%s/size=%d/impl=%s", kind.name, size, impl), func(b *testing.B) {
					b.SetBytes(int64(size))
					b.ReportAllocs()
					for b.Loop() {
						if err := decode(); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			run("klauspost", func() error {
				if err := j.reference.Reset(bytes.NewReader(src)); err != nil {
					return err
				}
				_, err := io.ReadFull(&j.reference, dst)
				return err
			})
			run("own", func() error {
				_, _, err := j.decoder.Member(dst, src)
				return err
			})
		}
	}
}
