package prune

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// The functions here read metadata as the specification defines it, ignoring writer quirks, so that
// verification can check it against the data.

// OrderedBounds reports whether a leaf's bounds should be in the order that filters use. current is for
// min_value, max_value and the page index, and legacy for the deprecated min and max.
func OrderedBounds(leaf *schema.Node, footer *format.Footer, numLeaves int) (current, legacy bool) {
	o := orderOf(leaf, footer, numLeaves, quirks.Quirks{})
	return o.current, o.legacy
}

// ReadExtent lends the bytes of an index or a filter, until the fetcher's next call.
func ReadExtent(fetcher *fetch.Fetcher, e format.Extent, dataEnd int64) ([]byte, error) {
	place, ok := Within(e, dataEnd)
	if !ok {
		return nil, errs.Corrupt("%d bytes at byte %d are no part of the file's data, which ends at byte %d", e.Length, e.Offset, dataEnd)
	}
	return fetcher.Get(place)
}

// A BloomFilter is the whole bitset of a split-block Bloom filter.
type BloomFilter []byte

// ReadBloomFilter lends a filter until the fetcher's next call.
func ReadBloomFilter(fetcher *fetch.Fetcher, place format.Extent, dataEnd int64, cipher *crypt.Cipher) (BloomFilter, error) {
	if cipher != nil {
		return readEncryptedBloomFilter(fetcher, place, dataEnd, cipher)
	}
	headerLength := max(1, min(maxBloomHeaderSize, dataEnd-place.Offset))
	header, err := ReadExtent(fetcher, format.Extent{Offset: place.Offset, Length: int32(headerLength)}, dataEnd)
	if err != nil {
		return nil, err
	}
	headerSize, size, err := parseBloomHeader(header)
	switch {
	case err != nil:
		return nil, err
	case place.Length != 0 && int(place.Length) != headerSize+size:
		return nil, errs.Corrupt("it takes %d bytes, but the footer states %d", headerSize+size, place.Length)
	}
	return ReadExtent(fetcher, format.Extent{Offset: place.Offset + int64(headerSize), Length: int32(size)}, dataEnd)
}

// Lacks reports whether the filter rules out a value, given in the form that the leaf's vector holds.
func (f BloomFilter) Lacks(leaf *schema.Node, value []byte) bool {
	hashes := hashesOf([][]byte{value}, leaf, quirks.Quirks{})
	return hashes != nil && !f.holdsAny(hashes)
}
