package format

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func checkAnyFooter(t *testing.T, b []byte) {
	t.Helper()
	footer, chunks, err := parseAll(slices.Clip(b))
	if err != nil {
		wantCorrupt(t, err, "")
		return
	}
	if len(footer.Schema) == 0 || slices.ContainsFunc(footer.Schema, func(e SchemaElement) bool { return e.NumChildren < 0 }) ||
		slices.ContainsFunc(footer.RowGroups, func(g RowGroup) bool { return g.NumRows < 0 }) {
		t.Fatalf("% x: got %+v", b, footer)
	}
	for _, c := range chunks {
		if min(c.NumValues, c.UncompressedSize, c.CompressedSize, c.DataPageOffset, c.DictionaryPageOffset,
			c.BloomFilter.Offset, c.ColumnIndex.Offset, c.OffsetIndex.Offset,
			int64(min(c.BloomFilter.Length, c.ColumnIndex.Length, c.OffsetIndex.Length))) < 0 {
			t.Fatalf("% x: got %+v", b, c)
		}
	}
}

func FuzzFooter(f *testing.F) {
	rng := rand.New(rand.NewPCG(6, 6))
	f.Add(encode(soundFooter))
	for range 10 {
		o, _, _ := randomFooter(rng)
		f.Add(encode(o))
		f.Add(encodeNoisy(rng, o))
	}
	f.Fuzz(checkAnyFooter)
}

func checkAnyPageHeader(t *testing.T, b []byte) {
	t.Helper()
	var h, again PageHeader
	size, err := ParsePageHeader(&h, b)
	if err != nil {
		wantCorrupt(t, err, "")
		return
	}
	room := min(h.CompressedSize, h.UncompressedSize)
	if min(room, h.NumValues, h.NumNulls, h.NumRows, h.DefinitionBytes, h.RepetitionBytes, room-h.DefinitionBytes-h.RepetitionBytes) < 0 {
		t.Fatalf("% x: got %+v", b, h)
	}
	// The reader of pages fetches more only for ErrTruncated, and may have any amount at hand.
	if n, err := ParsePageHeader(&again, b[:size:size]); n != size || again != h {
		t.Fatalf("% x: its first %d bytes give %+v, error %v; want %+v", b, size, again, err, h)
	}
	for _, cut := range []int{size / 2, size - 1} {
		if _, err := ParsePageHeader(&again, b[:cut]); err != ErrTruncated { //nolint:errorlint // callers compare it
			t.Fatalf("%d bytes of % x: got %v", cut, b, err)
		}
	}
}

func FuzzPageHeader(f *testing.F) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 20 {
		o, _ := randomPageHeader(rng)
		f.Add(encode(o))
		f.Add(encodeNoisy(rng, o))
	}
	f.Fuzz(checkAnyPageHeader)
}
