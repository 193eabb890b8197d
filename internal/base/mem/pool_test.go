package mem

import (
	"slices"
	"testing"
)

func TestBuffersHaveSlackAndLittleWaste(t *testing.T) {
	for n := 0; n < 1<<22; n += 1 + n/7 {
		b := Get[byte](n)
		if len(b) != n || cap(b) < n+Slack || cap(b) > max(512, (n+Slack)*5/4) {
			t.Fatalf("Get(%d) has length %d and capacity %d", n, len(b), cap(b))
		}
		Put(&b)
	}
}

func TestForeignBufferNeverComesBackLonger(t *testing.T) {
	for size := range 5000 {
		if class := classWithin(size); class >= 0 && (classSize(class) > size || classSize(class+1) <= size) {
			t.Fatalf("%d bytes are filed as %d", size, classSize(class))
		}
	}
}

func TestExtendKeepsContents(t *testing.T) {
	var got, want []int64
	for i := range int64(3000) {
		Extend(&got, 1)[0] = i
		want = append(want, i)
	}
	if !slices.Equal(got, want) {
		t.Error("values changed as the buffer grew")
	}
}

// Under the race detector, a pointer to a value that overhangs its allocation is fatal.
func TestCastOfLessThanOneValue(t *testing.T) {
	b := make([]byte, 64)
	if values := Cast[[4]uint64](b[60:]); cap(values) != 0 {
		t.Errorf("4 bytes hold %d values of 32", cap(values))
	}
}
