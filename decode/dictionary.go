package decode

import "github.com/parqvec/parqvec/internal/errs"

// Lookup sets each dst[i] to dict[ids[i]]. It panics if ids is shorter than dst.
func Lookup[T any](dst, dict []T, ids []uint32) error {
	for i, id := range ids[:len(dst):len(ids)] {
		if uint(id) >= uint(len(dict)) {
			return dictionaryIndexError(id, len(dict))
		}
		dst[i] = dict[id]
	}
	return nil
}

// ReadDictionary fills dst with the entries of dict that the next len(dst)
// values of ids name. It does the work of [RLE.Read] and [Lookup] in one pass.
func ReadDictionary[T any](dst, dict []T, ids *RLE) error {
	var tile [128]uint32
	for len(dst) > 0 {
		n := min(len(dst), len(tile))
		if err := ids.Read(tile[:n]); err != nil {
			return err
		}
		if err := Lookup(dst[:n], dict, tile[:n]); err != nil {
			return err
		}
		dst = dst[n:]
	}
	return nil
}

func dictionaryIndexError(id uint32, size int) error {
	return errs.Corrupt("dictionary index %d out of range (size %d)", id, size)
}
