package prune

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// A split-block Bloom filter is blocks of eight 32-bit words. The high half of
// a value's hash picks the block, and the low half one bit in each word.
const bloomBlockSize = 32

var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

const (
	// maxBloomHeaderSize is enough for any header that the format defines.
	maxBloomHeaderSize = 64
	// A filter is read whole unless that takes more than these bytes for each probe.
	bytesPerLocalProbe  = 16 << 10
	bytesPerRemoteProbe = 1 << 20
)

// maxProbes is the most values that are looked up in a Bloom filter, unless the chunk has more values than
// that. A longer list costs more than decoding the chunk, and almost surely gives a false positive.
const maxProbes = 1024

// ByBloomFilters reports whether the Bloom filters rule the row group out.
func (p *Pruner) ByBloomFilters() (bool, error) {
	return p.rulesOut(func(t *eval.Test, in *input) {
		if p.byNull[t.ID] || t.Points() == nil || in.chunk.BloomFilter.Offset == 0 || p.writer.BadBloomFilters {
			return
		}
		if int64(len(t.Points())) > max(maxProbes, in.chunk.NumValues) {
			return
		}
		hashes, known := p.hashes[t.ID]
		if !known {
			hashes = hashesOf(t.Points(), in.leaf, p.writer)
			p.hashes[t.ID] = hashes
		}
		switch {
		case hashes == nil:
		case in.cipher != nil:
			p.byValue[t.ID], p.err = p.mayHoldEncrypted(in, hashes)
		default:
			p.byValue[t.ID], p.err = p.mayHold(in.chunk.BloomFilter, hashes)
		}
	})
}

// hashesOf hashes values as the leaf stores them. It returns nil if a value has no unique stored form.
func hashesOf(values [][]byte, leaf *schema.Node, writer quirks.Quirks) (hashes []uint64) {
	physical, width := leaf.Element.Type, schema.StoredWidth(leaf.Element)
	isDecimal := leaf.Field.Type.Kind == vector.KindDecimal
	isNarrow := physical == format.Int32 && len(values[0]) < width
	if physical == format.Int96 || isDecimal && physical == format.ByteArray || isNarrow && writer.BadNarrowBloom || schema.IsTooWide(leaf) {
		return nil
	}
	for _, value := range values {
		if leaf.Calendar != nil && leaf.Calendar.Touches(asInt64(value)) {
			return nil
		}
		if isDecimal || physical == format.Int32 {
			if isNarrow { // writers extend an unsigned value with zeros, or with its sign
				hashes = append(hashes, xxhash.Sum64(resize(value, width, 0)))
			}
			value = resize(value, width, signOf(value))
			if physical == format.FixedLenByteArray {
				slices.Reverse(value)
			}
		}
		hashes = append(hashes, xxhash.Sum64(value))
	}
	return hashes
}

// resize returns a little-endian integer at another width.
func resize(value []byte, width int, fill byte) []byte {
	resized := slices.Repeat([]byte{fill}, width)
	copy(resized, value)
	return resized
}

func signOf(value []byte) byte { return byte(int8(value[len(value)-1]) >> 7) }

func asInt64(value []byte) int64 {
	return int64(binary.LittleEndian.Uint64(resize(value, 8, signOf(value))))
}

// mayHold reports whether the Bloom filter may contain one of the hashes. It is true if the filter is unusable.
func (p *Pruner) mayHold(place format.Extent, hashes []uint64) (bool, error) {
	fetcher, dataEnd := p.indexes.fetcher, p.indexes.dataEnd
	worthReading := int64(len(hashes)) * bytesPerRemoteProbe
	if fetcher.IsLocal() {
		worthReading = int64(len(hashes)) * bytesPerLocalProbe
	}
	first := place
	if first.Length == 0 || int64(first.Length) > worthReading {
		first.Length = int32(max(0, min(maxBloomHeaderSize, dataEnd-first.Offset)))
	}
	have, ok := Within(first, dataEnd)
	if !ok {
		return true, nil
	}
	bytes, err := fetcher.Get(have)
	if err != nil {
		return true, err
	}
	headerSize, size, malformed := parseBloomHeader(bytes)
	bitset, ok := Within(format.Extent{Offset: place.Offset + int64(headerSize), Length: int32(size)}, dataEnd)
	if malformed != nil || !ok || place.Length != 0 && int(place.Length) != headerSize+size {
		return true, nil
	}

	if have.End < bitset.End && bitset.Len() > worthReading {
		isFilled := false
		for _, hash := range hashes {
			start := bitset.Start + bloomBlock(hash, size)
			block, err := fetcher.Get(fetch.Range{Start: start, End: start + bloomBlockSize})
			if err != nil || blockHolds(block, hash) {
				return true, err
			}
			isFilled = isFilled || !isBlank(block)
		}
		if isFilled {
			return false, nil
		}
	}
	bytes = bytes[headerSize:]
	if have.End < bitset.End {
		if bytes, err = fetcher.Get(bitset); err != nil {
			return true, err
		}
	}
	return isBlank(bytes[:size]) || BloomFilter(bytes[:size]).holdsAny(hashes), nil
}

func parseBloomHeader(b []byte) (headerSize, size int, err error) {
	headerSize, size, err = format.ParseBloomHeader(b)
	if err == nil && (size <= 0 || size%bloomBlockSize != 0) {
		err = errs.Corrupt("%d bytes are no whole number of blocks", size)
	}
	return headerSize, size, err
}

func (f BloomFilter) holdsAny(hashes []uint64) bool {
	return slices.ContainsFunc(hashes, func(hash uint64) bool { return blockHolds(f[bloomBlock(hash, len(f)):], hash) })
}

// isBlank reports whether all bits are zero, as in a filter that was never filled in, or whose chunk is all null.
func isBlank(bits []byte) bool {
	return !slices.ContainsFunc(bits, func(b byte) bool { return b != 0 })
}

// bloomBlock returns the offset of a hash's block in a bitset of that size.
func bloomBlock(hash uint64, size int) int64 {
	return int64(hash>>32*uint64(size/bloomBlockSize)>>32) * bloomBlockSize
}

func blockHolds(block []byte, hash uint64) bool {
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}
