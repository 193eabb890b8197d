package format

import (
	"errors"
	"math/rand/v2"
	"testing"
)

func randomPageHeader(rng *rand.Rand) (object, PageHeader) {
	h := PageHeader{
		Type:             oneOf(rng, DataPage, DataPageV2, DictionaryPage, IndexPage, 4, 256, -1),
		UncompressedSize: size32(rng), CompressedSize: size32(rng), Compressed: true,
	}
	o := object{1: int32(h.Type), 2: h.UncompressedSize, 3: h.CompressedSize}
	if coin(rng) {
		h.CRC, h.HasCRC = rng.Uint32(), true
		o[4] = int32(h.CRC)
	}
	if coin(rng) { // sub-headers for other types
		o[5], o[6], o[7], o[8] = object{1: int32(-1)}, object{}, object{2: int32(9)}, object{7: false}
	}
	statistics, _ := randomStatistics(rng)
	numValues, encoding := size32(rng), size32(rng)
	switch h.Type {
	case DataPage:
		h.DefinitionEncoding, h.RepetitionEncoding = oneOf(rng, RLE, BitPacked), oneOf(rng, RLE, BitPacked)
		o[5] = object{1: numValues, 2: encoding, 3: int32(h.DefinitionEncoding), 4: int32(h.RepetitionEncoding), 5: statistics}
	case DictionaryPage:
		o[7] = object{1: numValues, 2: encoding, 3: coin(rng)}
	case DataPageV2:
		room := min(h.UncompressedSize, h.CompressedSize)
		h.NumNulls, h.NumRows, h.DefinitionBytes = size32(rng), size32(rng), room/3
		h.RepetitionBytes = oneOf(rng, 0, room-h.DefinitionBytes)
		h.DefinitionEncoding, h.RepetitionEncoding = RLE, RLE
		v2 := object{1: numValues, 2: h.NumNulls, 3: h.NumRows, 4: encoding, 5: h.DefinitionBytes, 6: h.RepetitionBytes, 8: statistics}
		if coin(rng) {
			h.Compressed = coin(rng)
			v2[7] = h.Compressed
		}
		o[8] = v2
	default:
		return o, h
	}
	h.NumValues, h.Encoding = numValues, Encoding(encoding)
	return o, h
}

func TestPageHeaderFromApacheThrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	var got PageHeader
	for range 500 {
		o, want := randomPageHeader(rng)
		b := encodeNoisy(rng, o)
		if size, err := ParsePageHeader(&got, append(b, "values"...)); err != nil || size != len(b) || got != want {
			t.Fatalf("% x: read %d of %d bytes, error %v\n got %+v\nwant %+v", b, size, len(b), err, got, want)
		}
		for size := range b {
			if _, err := ParsePageHeader(&got, b[:size]); err != ErrTruncated { //nolint:errorlint // callers compare it
				t.Fatalf("%d bytes of % x: got %v", size, b, err)
			}
		}
		for range 50 {
			checkAnyPageHeader(t, mutate(rng, b))
		}
	}
}

var (
	soundV1Fields = object{1: int32(20_000), 2: int32(8), 3: int32(3), 4: int32(3),
		5: object{3: int64(0), 5: "maximum!", 6: "minimum!"}}
	soundV1Page = object{1: int32(0), 2: int32(160_000), 3: int32(90_000), 4: int32(-123456789), 5: soundV1Fields}
)

func TestPageHeaderErrors(t *testing.T) {
	fields := object{1: int32(5), 2: int32(0), 3: int32(5), 4: int32(0), 5: int32(4), 6: int32(6)}
	v2 := object{1: int32(3), 2: int32(10), 3: int32(10), 8: fields}
	for _, c := range []struct {
		header object
		cause  string
	}{
		{soundV1Page.with(1, nil), "field type"},
		{soundV1Page.with(2, int64(1)), "field uncompressed_page_size"},
		{soundV1Page.with(3, nil), "field compressed_page_size"},
		{soundV1Page.with(2, int32(-1)), "uncompressed_page_size is negative"},
		{soundV1Page.with(3, int32(-1)), "compressed_page_size is negative"},
		{soundV1Page.with(5, nil), "field data_page_header"},
		{soundV1Page.with(1, int32(2)), "field dictionary_page_header"},
		{soundV1Page.with(1, int32(3)), "field data_page_header_v2"},
		{soundV1Page.with(5, soundV1Fields.with(1, nil)), "field num_values"},
		{soundV1Page.with(5, soundV1Fields.with(2, nil)), "field encoding"},
		{soundV1Page.with(5, soundV1Fields.with(1, int32(-1))), "num_values is negative"},
		{v2.with(8, fields.with(5, nil)), "field definition_levels_byte_length"},
		{v2.with(8, fields.with(5, int32(-1))), "definition_levels_byte_length is negative"},
		{v2.with(8, fields.with(6, int32(-1))), "repetition_levels_byte_length is negative"},
		{v2.with(8, fields.with(5, int32(1<<31-1))), "levels do not fit"},
		{v2.with(2, int32(9)), "levels do not fit"},
		{v2.with(3, int32(9)), "levels do not fit"},
	} {
		_, err := ParsePageHeader(new(PageHeader), encode(c.header))
		wantCorrupt(t, err, c.cause)
		if errors.Is(err, ErrTruncated) {
			t.Errorf("%s: more bytes would not help", c.cause)
		}
	}
}

func TestAbsentLevelEncodingsAreRLE(t *testing.T) {
	var h PageHeader
	_, err := ParsePageHeader(&h, encode(soundV1Page.with(5, soundV1Fields.with(3, nil).with(4, nil))))
	if err != nil || h.DefinitionEncoding != RLE || h.RepetitionEncoding != RLE {
		t.Errorf("got %+v, %v", h, err)
	}
}

func TestPageHeaderDoesNotAllocate(t *testing.T) {
	b := encode(soundV1Page)
	allocs := testing.AllocsPerRun(10, func() {
		var h PageHeader
		_, cutErr := ParsePageHeader(&h, b[:len(b)/2])
		if _, err := ParsePageHeader(&h, b); err != nil || cutErr == nil {
			t.Fatal(err, cutErr)
		}
	})
	if allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}
