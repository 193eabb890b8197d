package prune

import (
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/quirks"
)

// Indexes reads the page indexes of one row group at a time.
type Indexes struct {
	fetcher *fetch.Fetcher
	dataEnd int64
	writer  quirks.Quirks

	offsets   map[int][]format.PageLocation // by column; nil for an invalid index
	locations []format.PageLocation         // storage for offsets
}

// NewIndexes returns a reader for a file whose footer starts at dataEnd. It must be the fetcher's only user.
func NewIndexes(fetcher *fetch.Fetcher, writer quirks.Quirks, dataEnd int64) *Indexes {
	return &Indexes{fetcher: fetcher, dataEnd: dataEnd, writer: writer, offsets: map[int][]format.PageLocation{}}
}

// Reset forgets the current row group.
func (x *Indexes) Reset() {
	clear(x.offsets)
	x.locations = x.locations[:0]
	x.fetcher.Reset()
}

// Offsets lends a chunk's offset index until Reset, if Load has found a sound one.
func (x *Indexes) Offsets(column int) []format.PageLocation { return x.offsets[column] }

// Load reads the offset indexes of the chunks that it has not seen yet, in as few calls as it can.
func (x *Indexes) Load(chunks []*page.Reader) error {
	if x.writer.BadPageIndex {
		return nil
	}
	missing := func(c *page.Chunk) (fetch.Range, bool) {
		place, ok := Within(c.OffsetIndex, x.dataEnd)
		_, seen := x.offsets[c.Column]
		return place, ok && !seen
	}
	x.fetcher.Reset()
	for _, r := range chunks {
		if place, ok := missing(r.Chunk()); ok {
			x.fetcher.Want(fetch.Read{Range: place})
		}
	}
	x.fetcher.Plan(1)
	for _, r := range chunks {
		c := r.Chunk()
		place, ok := missing(c)
		if !ok {
			continue
		}
		encoded, err := x.read(place, c.Cipher, crypt.OffsetIndex)
		if err != nil {
			return err
		}
		x.offsets[c.Column] = nil
		all, err := format.ParseOffsetIndex(x.locations, encoded)
		if index := all[len(x.locations):]; err == nil && page.Describes(index, c) {
			x.offsets[c.Column], x.locations = index, all
		}
	}
	return nil
}

// read lends the plaintext of an index, until its next call.
func (x *Indexes) read(place fetch.Range, cipher *crypt.Cipher, m crypt.Module) ([]byte, error) {
	stored, err := x.fetcher.Get(place)
	if err != nil {
		return nil, err
	}
	return cipher.Open(m, stored)
}
