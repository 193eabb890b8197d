package prune

import (
	"errors"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
)

// mayHoldEncrypted is like mayHold. It reads the whole filter, as no part can be authenticated alone.
func (p *Pruner) mayHoldEncrypted(in *input, hashes []uint64) (bool, error) {
	filter, err := readEncryptedBloomFilter(p.indexes.fetcher, in.chunk.BloomFilter, p.indexes.dataEnd, in.cipher)
	if errors.Is(err, errs.ErrUnsupported) {
		return true, nil
	}
	return err != nil || isBlank(filter) || filter.holdsAny(hashes), err
}

// readEncryptedBloomFilter reads two modules: the header and the bitset.
func readEncryptedBloomFilter(fetcher *fetch.Fetcher, place format.Extent, dataEnd int64, cipher *crypt.Cipher) (BloomFilter, error) {
	if place.Length == 0 {
		place.Length = int32(max(1, min(int64(maxBloomHeaderSize+cipher.Overhead(crypt.BloomHeader)), dataEnd-place.Offset)))
	}
	stored, err := ReadExtent(fetcher, place, dataEnd)
	if err != nil {
		return nil, err
	}
	headerSize := min(crypt.Size(stored), int64(len(stored)))
	header, err := cipher.Open(crypt.BloomHeader, stored[:headerSize])
	if err != nil {
		return nil, err
	}
	_, size, err := parseBloomHeader(header)
	if err != nil {
		return nil, err
	}
	bitset := format.Extent{Offset: place.Offset + headerSize, Length: int32(size) + int32(cipher.Overhead(crypt.BloomBitset))}
	stored = stored[headerSize:]
	if len(stored) != int(bitset.Length) {
		if stored, err = ReadExtent(fetcher, bitset, dataEnd); err != nil {
			return nil, err
		}
	}
	return cipher.Open(crypt.BloomBitset, stored)
}
