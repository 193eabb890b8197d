package mem

import (
	"bytes"
	"testing"
)

func TestSharedBytesSurviveTheirWriter(t *testing.T) {
	for name, moveOn := range map[string]func(*Buffer){
		"Reuse":           func(b *Buffer) { b.Reuse(1000) },
		"ReuseWithPrefix": func(b *Buffer) { b.ReuseWithPrefix(1000, b.Bytes[500:]) },
		"Reset":           func(b *Buffer) { b.Reset(); Extend(&b.Bytes, 1000) },
		"Release":         func(b *Buffer) { b.Release(); b.Reuse(1000) },
	} {
		var writer Buffer
		writer.Reuse(1000)
		want := bytes.Repeat([]byte{7}, 1000)
		copy(writer.Bytes, want)
		reader := writer.Share()
		moveOn(&writer)
		clear(writer.Bytes)
		if !bytes.Equal(reader.Bytes, want) || reader.IsShared() || writer.IsShared() {
			t.Errorf("%s changed shared bytes, or left them shared", name)
		}
	}
}

func TestWriterKeepsMemoryThatIsNoLongerShared(t *testing.T) {
	var writer Buffer
	writer.Reuse(1000)
	first, reader := &writer.Bytes[0], writer.Share()
	reader.Release()
	writer.Reuse(900)
	if &writer.Bytes[0] != first {
		t.Error("the buffer moved")
	}
}

func TestHolds(t *testing.T) {
	var b Buffer
	b.Reuse(100)
	if !b.Holds(b.Bytes) || !b.Holds(b.Bytes[99:]) {
		t.Error("a buffer does not hold its own bytes")
	}
	if b.Holds(b.Bytes[50:101]) || b.Holds(make([]byte, 10)) || b.Holds(nil) || (*Buffer)(nil).Holds(b.Bytes) {
		t.Error("a buffer holds bytes that it cannot keep alive")
	}
}
