package format

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/parqvec/parqvec/internal/base/errs"
)

func skipSize(b []byte) (int, error) {
	d := decoder{b: b}
	d.skip(wireStruct)
	return d.pos, d.err
}

func wantCorrupt(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.Is(err, errs.ErrCorrupt) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a corrupt input with %q", err, cause)
	}
}

func TestSkipAgreesWithApacheThrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		b := encodeNoisy(rng, randomValue(rng, thrift.STRUCT, 3))
		if size, err := skipSize(append(b, 0xff)); size != len(b) || err != nil {
			t.Fatalf("% x: skipped %d of %d bytes, error %v", b, size, len(b), err)
		}
		for range 10 {
			if _, err := skipSize(b[:rng.IntN(len(b))]); !errors.Is(err, ErrTruncated) {
				t.Fatalf("part of % x: got %v", b, err)
			}
			// Each side lets some nonsense pass, such as a length of over 32 bits.
			damaged := mutate(rng, b)
			got, err := skipSize(damaged)
			if want, apacheErr := apacheSize(damaged); err == nil && apacheErr == nil && got != want {
				t.Fatalf("% x: skipped %d bytes, Apache Thrift %d", damaged, got, want)
			}
		}
	}
}

func TestSkipOddities(t *testing.T) {
	for name, b := range map[string]string{
		"booleans of type 1":    "\x19\x21\x01\x02\x00",
		"booleans of type 2":    "\x19\x22\x01\x00\x00",
		"empty list of type 0":  "\x19\x00\x00",
		"empty list of type 15": "\x19\x0f\x00",
		"long form of a count":  "\x19\xf5\x01\x02\x00",
		"binary extension":      "\x08\xff\xff\x01\x02ab\x00",
	} {
		if size, err := skipSize([]byte(b)); size != len(b) || err != nil {
			t.Errorf("%s: skipped %d of %d bytes, error %v", name, size, len(b), err)
		}
	}
}

func TestSkipErrors(t *testing.T) {
	for _, c := range []struct{ bytes, cause string }{
		{strings.Repeat("\x1c", 1000), "nests"},
		{strings.Repeat("\x19", 1000), "nests"},
		{"\x1b" + strings.Repeat("\x01\xbb", 1000), "nests"},
		{"\x1e\x00", "unknown Thrift type"},
		{"\x19\x10\x00\x00", "unknown Thrift type"},
		{"\x18" + strings.Repeat("\xff", 11), "varint"},
		{"\x18\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", "cut short"},
		{"\x19\xf1\xff\xff\xff\xff\x0f\x00", "cut short"},
	} {
		_, err := skipSize([]byte(c.bytes))
		wantCorrupt(t, err, c.cause)
	}
	deepest := append(bytes.Repeat([]byte{0x1c}, maxDepth-1), make([]byte, maxDepth)...)
	if _, err := skipSize(deepest); err != nil {
		t.Errorf("at the greatest depth: %v", err)
	}
}
