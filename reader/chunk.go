package reader

import (
	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/internal/fetch"
	"github.com/parqvec/parqvec/internal/format"
)

// readableChunk decodes a chunk's metadata into dst, checks that its pages can be read, and says where they are.
func (f *File) readableChunk(dst *format.Chunk, rowGroup, column int) (fetch.Range, error) {
	if err := f.footer.RowGroups[rowGroup].Chunk(dst, column); err != nil {
		return fetch.Range{}, err
	}
	start := chunkStart(dst)
	switch stored := f.schema.Leaves[column].Element.Type; {
	case dst.Encrypted:
		return fetch.Range{}, errs.Unsupported("the column is encrypted, which is unsupported")
	case dst.ExternalFile:
		return fetch.Range{}, errs.Unsupported("the column's data lies in another file, which is unsupported")
	case dst.Type != stored:
		return fetch.Range{}, errs.Corrupt("the column chunk holds %v, but the schema says %v", dst.Type, stored)
	case start < fetch.HeadSize || start >= f.dataEnd || dst.CompressedSize < 0:
		return fetch.Range{}, errs.Corrupt("the column chunk of %d bytes at byte %d lies outside the file's data, which ends at byte %d",
			dst.CompressedSize, start, f.dataEnd)
	default:
		return fetch.Range{Start: start, End: start + min(dst.CompressedSize, f.dataEnd-start)}, nil
	}
}

// chunkStart returns the offset of the first page. Writers leave the
// dictionary's offset out, or set it to 0, or to that of the data.
func chunkStart(c *format.Chunk) int64 {
	if c.DictionaryPageOffset >= fetch.HeadSize && (c.DictionaryPageOffset < c.DataPageOffset || c.DataPageOffset == 0) {
		return c.DictionaryPageOffset
	}
	return c.DataPageOffset
}

// barrier returns the offset of the chunk that follows this one, or else of the footer.
func (f *File) barrier(rowGroup, column int, chunk fetch.Range) int64 {
	if column++; column == len(f.schema.Leaves) {
		rowGroup, column = rowGroup+1, 0
	}
	var next format.Chunk
	if rowGroup < f.NumRowGroups() && column < f.footer.RowGroups[rowGroup].NumChunks() &&
		f.footer.RowGroups[rowGroup].Chunk(&next, column) == nil && chunkStart(&next) > chunk.Start {
		return min(chunkStart(&next), f.dataEnd)
	}
	return f.dataEnd
}
