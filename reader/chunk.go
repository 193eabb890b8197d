package reader

import (
	"context"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// locate decodes the metadata of a leaf's chunk, checks that its pages can be read, and says where they are.
func (f *File) locate(ctx context.Context, rowGroup int, leaf *schema.Node) (page.Chunk, error) {
	var meta format.Chunk
	cipher, err := f.chunk(ctx, &meta, rowGroup, leaf.Column)
	if err != nil {
		return page.Chunk{}, err
	}
	start := chunkStart(&meta)
	switch {
	case meta.ExternalFile:
		return page.Chunk{}, errs.Unsupported("the column's data lies in another file, which is unsupported")
	case meta.Type != leaf.Element.Type:
		return page.Chunk{}, errs.Corrupt("the column chunk holds %v, but the schema says %v", meta.Type, leaf.Element.Type)
	case start < fetch.HeadSize || start >= f.dataEnd:
		return page.Chunk{}, errs.Corrupt("the column chunk at byte %d lies outside the file's data, which ends at byte %d", start, f.dataEnd)
	}
	if err := column.CheckWidth(schema.StoredWidth(leaf.Element)); err != nil {
		return page.Chunk{}, err
	}
	chunk := page.Chunk{
		Range:  fetch.Range{Start: start, End: start + min(meta.CompressedSize, f.dataEnd-start)},
		Column: leaf.Column, Codec: meta.Codec, NumValues: meta.NumValues, NumRows: f.footer.RowGroups[rowGroup].NumRows, InList: leaf.Rep > 0,
		UncompressedSize: meta.UncompressedSize, OffsetIndex: meta.OffsetIndex, Writer: f.writer, Cipher: cipher,
	}
	if meta.DataPageOffset > start && meta.DataPageOffset < chunk.End {
		chunk.DataStart = meta.DataPageOffset
	}
	return chunk, nil
}

// orderChunks matches chunks to columns by path. It stops at the first row group whose
// paths do not match the schema.
func (f *File) orderChunks() {
	for i := range f.footer.RowGroups {
		if group := &f.footer.RowGroups[i]; group.NumChunks() == len(f.schema.Leaves) && !group.OrderChunks(f.schema.LeafPath) {
			return
		}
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

// barrier returns the offset of the next chunk, or else of the footer. The chunk's pages cannot extend past it.
func (f *File) barrier(rowGroup, column int, chunk fetch.Range) int64 {
	column++
	if column == len(f.schema.Leaves) {
		rowGroup, column = rowGroup+1, 0
	}
	var next format.Chunk
	if rowGroup < f.NumRowGroups() && column < f.footer.RowGroups[rowGroup].NumChunks() &&
		f.footer.RowGroups[rowGroup].Chunk(&next, column) == nil && chunkStart(&next) > chunk.Start {
		return min(chunkStart(&next), f.dataEnd)
	}
	return f.dataEnd
}
