package testfile

import (
	"cmp"
	"slices"
)

const defaultPageValues = 20_000

// A chunk is a column chunk whose pages have been written.
type chunk struct {
	*leaf
	rowGroup  int
	column    int
	content   segment
	locations List      // of the data pages
	summaries []summary // of the data pages

	uncompressedSize int64
	footer, meta     Struct // its ColumnChunk, and the ColumnMetaData inside that
}

// pages cuts up and encodes the content of a chunk. The dictionary page comes first.
func (l *leaf) pages(rest segment) (pages []*Page) {
	dict := newDictionary(l.width)
	for rest.len() > 0 {
		n := min(cmp.Or(l.PageValues, defaultPageValues), rest.len())
		if !l.SplitRows {
			n = rest.rowStart(n)
		}
		content := rest.cut(n, l.maxDef)

		var page *Page
		switch {
		case !l.Encoding.usesDictionary():
			page = l.dataPage(content, l.Encoding, l.Encoding.encode(content.values, l.physical))
		case l.DictionaryLimit == 0 || dict.entries.len() < l.DictionaryLimit:
			page = l.dataPage(content, l.Encoding, dict.encode(content.values))
		default:
			page = l.dataPage(content, Plain, plain(content.values, l.physical))
		}
		page.Index = len(pages)
		pages = append(pages, page)
	}
	if l.Encoding.usesDictionary() && len(pages) > 0 {
		pages = slices.Insert(pages, 0, l.dictionaryPage(dict))
	}
	return pages
}

func (w *writer) writeChunk(l *leaf, rowGroup, column int, content segment) *chunk {
	c := &chunk{leaf: l, rowGroup: rowGroup, column: column, content: content}
	start, pages := w.offset(), l.pages(content)
	dataOffset, firstRow := start, 0
	for _, page := range pages {
		page.RowGroup = rowGroup
		if w.opts.BendPage != nil {
			w.opts.BendPage(page)
		}
		body, uncompressedSize := l.body(page)
		body = w.sealBody(c, page, body)
		l.completeHeader(page, body, uncompressedSize)
		header := w.sealHeader(c, page)
		offset, size := w.write(header, body)
		w.write(page.After)
		c.uncompressedSize += int64(len(header) + uncompressedSize)
		if page.Type == DictionaryPage {
			dataOffset = w.offset()
			continue
		}
		c.locations = append(c.locations, Struct{1: offset, 2: size, 3: int64(firstRow)})
		c.summaries = append(c.summaries, page.summary)
		firstRow += page.content.numRows()
	}

	c.meta = Struct{
		1:  int32(l.physical),                  // type
		2:  l.encodingsOf(pages),               // encodings
		3:  listOf(l.path),                     // path_in_schema
		4:  codecs[l.Codec].id,                 // codec
		5:  int64(content.len()),               // num_values
		6:  c.uncompressedSize,                 // total_uncompressed_size
		7:  w.offset() - start,                 // total_compressed_size
		9:  dataOffset,                         // data_page_offset
		12: l.statistics(l.merge(c.summaries)), // statistics
	}
	if dataOffset != start {
		c.meta[11] = start // dictionary_page_offset
	}
	if l.EncodingStats {
		c.meta[13] = encodingStats(pages)
	}
	c.footer = Struct{2: int64(0), 3: c.meta} // file_offset, meta_data
	return c
}

func (l *leaf) encodingsOf(pages []*Page) List {
	encodings := []int32{int32(l.levelEncoding())}
	for _, page := range pages {
		encodings = append(encodings, int32(page.encoding))
	}
	slices.Sort(encodings)
	return listOf(slices.Compact(encodings))
}

// encodingStats relies on pages of one type and encoding being neighbours.
func encodingStats(pages []*Page) (stats List) {
	first := 0
	for i, page := range pages {
		if i+1 == len(pages) || pages[i+1].Type != page.Type || pages[i+1].encoding != page.encoding {
			stats = append(stats, Struct{1: int32(page.Type), 2: int32(page.encoding), 3: int32(i + 1 - first)})
			first = i + 1
		}
	}
	return stats
}

func listOf[T any](elements []T) List {
	list := make(List, len(elements))
	for i, element := range elements {
		list[i] = element
	}
	return list
}
