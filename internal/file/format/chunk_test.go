package format

import (
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/base/limit"
)

var noStatistics = Statistics{NullCount: -1, NaNCount: -1}

func randomStatistics(rng *rand.Rand) (object, Statistics) {
	o := object{}
	bound := func(id int16) []byte {
		if coin(rng) {
			return nil
		}
		value := randomString(rng)
		o[id] = value
		return []byte(value)
	}
	count := func(id int16) int64 {
		if coin(rng) {
			value := size64(rng)
			o[id] = value
			return value
		}
		if coin(rng) {
			o[id] = -1 - size64(rng)
		}
		return -1
	}
	inexact := func(id int16) bool {
		if coin(rng) {
			o[id] = coin(rng)
		}
		return o[id] == false
	}
	return o, Statistics{
		LegacyMax: bound(1), LegacyMin: bound(2), NullCount: count(3),
		Max: bound(5), Min: bound(6), MaxInexact: inexact(7), MinInexact: inexact(8), NaNCount: count(9),
	}
}

func randomChunk(rng *rand.Rand) (object, Chunk) {
	c := Chunk{
		Type: Type(rng.IntN(10)), Codec: Codec(size32(rng)), Statistics: noStatistics,
		NumValues: size64(rng), UncompressedSize: size64(rng), CompressedSize: size64(rng), DataPageOffset: size64(rng),
	}
	var encodings, pageStats list
	for range oneOf(rng, 0, 1, 3, 16) {
		encoding, pageType, numPages := rng.Int32N(12), rng.Int32N(4), rng.Int32N(3)
		encodings = append(encodings, encoding)
		pageStats = append(pageStats, object{1: pageType, 2: encoding, 3: numPages})
		c.Encodings |= 1 << encoding
		if numPages > 0 && (pageType == 0 || pageType == 3) {
			c.DataPageEncodings |= 1 << encoding
		}
	}
	meta := object{
		1: int32(c.Type), 2: encodings, 3: list{"a", "b"}, 4: int32(c.Codec), 5: c.NumValues, 6: c.UncompressedSize,
		7: c.CompressedSize, 9: c.DataPageOffset, 13: pageStats, 16: object{2: list{int64(1), int64(200)}},
	}
	o := object{2: size64(rng), 3: meta}
	extent := func(owner object, id int16) (e Extent) {
		if coin(rng) {
			e = Extent{1 + size64(rng)/2, size32(rng)}
			owner[id], owner[id+1] = e.Offset, e.Length
		}
		return e
	}
	c.BloomFilter, c.OffsetIndex, c.ColumnIndex = extent(meta, 14), extent(o, 4), extent(o, 6)
	if coin(rng) {
		c.DictionaryPageOffset = size64(rng)
		meta[11] = c.DictionaryPageOffset
	}
	if coin(rng) {
		meta[12], c.Statistics = randomStatistics(rng)
	}
	if coin(rng) {
		o[1] = oneOf(rng, "", "other.parquet")
		c.ExternalFile = o[1] != ""
	}
	c.Encrypted = coin(rng)
	if c.Encrypted {
		o[8] = object{1: object{}}
	}
	return o, c
}

var soundMeta = object{1: int32(1), 4: int32(0), 5: int64(9), 7: int64(50), 9: int64(4)}

func parseChunk(t *testing.T, chunk object) (c Chunk, err error) {
	t.Helper()
	footer, err := ParseFooter(encode(soundFooter.with(4, list{soundGroup.with(1, list{chunk})})), limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return c, footer.RowGroups[0].Chunk(&c, 0)
}

func TestChunkOddities(t *testing.T) {
	plainPages := object{1: int32(0), 2: int32(0), 3: int32(1)}
	for name, c := range map[string]struct {
		meta   object
		change func(*Chunk)
	}{
		"type past a byte":       {soundMeta.with(1, int32(257)), func(c *Chunk) { c.Type = 127 }},
		"type of minus one":      {soundMeta.with(1, int32(-1)), func(c *Chunk) { c.Type = 127 }},
		"encodings as i16":       {soundMeta.with(2, list{int16(3)}), func(c *Chunk) { c.Encodings = 1 << RLE }},
		"encodings as strings":   {soundMeta.with(2, list{"RLE"}), func(*Chunk) {}},
		"unknown encodings":      {soundMeta.with(2, list{int32(64), int32(-64)}), func(c *Chunk) { c.Encodings = 1 << 63 }},
		"page count absent":      {soundMeta.with(13, list{plainPages, plainPages.with(3, nil)}), func(*Chunk) {}},
		"page count negative":    {soundMeta.with(13, list{plainPages, plainPages.with(3, int32(-1))}), func(*Chunk) {}},
		"page type unknown":      {soundMeta.with(13, list{plainPages, plainPages.with(1, int32(4))}), func(*Chunk) {}},
		"negative dictionary":    {soundMeta.with(11, int64(-1)), func(*Chunk) {}},
		"filter without length":  {soundMeta.with(14, int64(99)), func(c *Chunk) { c.BloomFilter.Offset = 99 }},
		"filter without offset":  {soundMeta.with(15, int32(99)), func(*Chunk) {}},
		"negative filter length": {soundMeta.with(14, int64(99)).with(15, int32(-1)), func(*Chunk) {}},
		"no values and no page": {soundMeta.with(5, int64(0)).with(9, int64(-1)),
			func(c *Chunk) { c.NumValues, c.DataPageOffset = 0, 0 }},
	} {
		want := Chunk{Type: Int32, NumValues: 9, CompressedSize: 50, DataPageOffset: 4, Statistics: noStatistics}
		c.change(&want)
		if got, err := parseChunk(t, object{3: c.meta}); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: error %v\n%s", name, err, cmp.Diff(want, got))
		}
	}
}

func TestChunkWithoutMetadata(t *testing.T) {
	if c, err := parseChunk(t, object{9: "ciphertext"}); err != nil || !c.Encrypted || c.Type != NoType {
		t.Errorf("encrypted: got %+v, %v", c, err)
	}
	if c, err := parseChunk(t, object{1: "other.parquet"}); err != nil || !c.ExternalFile || c.Type != NoType {
		t.Errorf("external: got %+v, %v", c, err)
	}
	_, err := parseChunk(t, object{2: int64(4)})
	wantCorrupt(t, err, "field meta_data")
}

func TestChunkErrors(t *testing.T) {
	for id, name := range map[int16]string{1: "type", 4: "codec", 5: "num_values", 7: "total_compressed_size", 9: "data_page_offset"} {
		_, err := parseChunk(t, object{3: soundMeta.with(id, "wrong type")})
		wantCorrupt(t, err, "field "+name)
		if id >= 5 {
			_, err = parseChunk(t, object{3: soundMeta.with(id, int64(-1))})
			wantCorrupt(t, err, name+" is negative")
		}
	}
	for _, column := range []int{-1, 0} {
		wantCorrupt(t, new(RowGroup).Chunk(new(Chunk), column), "no chunk")
	}
}
