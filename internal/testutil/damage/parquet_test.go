package damage

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// A parquet is a sound file, with what it takes to write it again with damage.
type parquet struct {
	schema *vector.Schema
	rows   [][]any
	opts   testfile.Options

	file  []byte
	pages []*testfile.Page
	// compressed spares compressing the pages that stay the same, by column and content.
	compressed map[[2]string][]byte
	indexStart int // where the last row group ends
	numIndexes int
}

func newParquet(schema *vector.Schema, rows [][]any, opts testfile.Options) *parquet {
	p := &parquet{schema: schema, rows: rows, opts: opts, compressed: map[[2]string][]byte{}}
	p.file = p.write(hooks{
		page:  func(page *testfile.Page) { p.pages = append(p.pages, page) },
		index: func(testfile.Struct, testfile.Struct) { p.numIndexes++ },
		footer: func(footer testfile.Struct) {
			last := footer.At(4, len(footer[4].(testfile.List))-1)
			p.indexStart = int(last[5].(int64) + last[6].(int64))
		},
	})
	return p
}

// hooks change a file as it is written. Any may be nil.
type hooks struct {
	page   func(*testfile.Page)
	index  func(columnIndex, offsetIndex testfile.Struct)
	footer func(testfile.Struct)
}

// write works out sizes, offsets and CRCs, and encrypts, after the hooks have run.
func (p *parquet) write(h hooks) []byte {
	opts := p.opts
	opts.BendPage = func(page *testfile.Page) {
		page.Compress = p.cached(page.Column, page.Compress)
		if h.page != nil {
			h.page(page)
		}
	}
	if h.index != nil {
		opts.BendIndex = func(_ string, _ int, columnIndex, offsetIndex testfile.Struct) { h.index(columnIndex, offsetIndex) }
	}
	opts.BendFooter = func(footer testfile.Struct) {
		testfile.MarkVariants(footer)
		if h.footer != nil {
			h.footer(footer)
		}
	}
	return testfile.Write(p.schema, p.rows, opts)
}

func (p *parquet) cached(column string, compress func([]byte) []byte) func([]byte) []byte {
	return func(src []byte) []byte {
		key := [2]string{column, string(src)}
		if p.compressed[key] == nil {
			p.compressed[key] = compress(src)
		}
		return p.compressed[key]
	}
}

// withPage writes the file with a change to one of the pages that fit. It returns nil if none does.
func (p *parquet) withPage(rng *rand.Rand, fits func(*testfile.Page) bool, change func(*testfile.Page)) []byte {
	fitting := slices.DeleteFunc(slices.Clone(p.pages), func(page *testfile.Page) bool { return !fits(page) })
	if len(fitting) == 0 {
		return nil
	}
	chosen := pick(rng, fitting...)
	return p.write(hooks{page: func(page *testfile.Page) {
		if page.Column == chosen.Column && page.RowGroup == chosen.RowGroup && page.Index == chosen.Index {
			change(page)
		}
	}})
}

func anyPage(*testfile.Page) bool { return true }

// A fileDamage returns the file with damage to one kind of part, or nil if it has no such part.
type fileDamage func(p *parquet, rng *rand.Rand) []byte

// apply draws again if the damage happens to change nothing.
func (d fileDamage) apply(p *parquet, rng *rand.Rand) []byte {
	for {
		if file := d(p, rng); !bytes.Equal(file, p.file) {
			return file
		}
	}
}

func footerStart(file []byte) int {
	return len(file) - 8 - int(binary.LittleEndian.Uint32(file[len(file)-8:]))
}

func footerBytes(p *parquet, rng *rand.Rand) []byte {
	start, end := footerStart(p.file), len(p.file)-8
	if oneIn(rng, 16) { // with its length and its magic number
		return slices.Concat(p.file[:end], mutateBytes(rng, p.file[end:]))
	}
	footer := mutateBytes(rng, p.file[start:end])
	return slices.Concat(p.file[:start], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), p.file[end+4:])
}

func footerFields(p *parquet, rng *rand.Rand) []byte {
	return p.write(hooks{footer: func(footer testfile.Struct) { mutateThrift(rng, footer) }})
}

func pageHeaderBytes(p *parquet, rng *rand.Rand) []byte {
	if p.opts.Encryption != nil {
		return nil
	}
	file, header := slices.Clone(p.file), pick(rng, p.pages...).Header.Encode()
	before, _, _ := bytes.Cut(file, header)
	mutateInPlace(rng, file[len(before):][:len(header)])
	return file
}

func pageHeaderFields(p *parquet, rng *rand.Rand) []byte {
	return p.withPage(rng, anyPage, func(page *testfile.Page) {
		// The writer fills in the sizes later, unless they are set.
		switch size := int32(extremeNumber(rng, int64(len(page.Values)))); {
		case oneIn(rng, 6):
			page.Header[pick[int16](rng, 2, 3)] = size
		case oneIn(rng, 6) && page.Type == testfile.DataPageV2:
			page.TypeHeader()[pick[int16](rng, 5, 6)] = size
		default:
			mutateThrift(rng, page.Header)
		}
	})
}

func compressedPage(p *parquet, rng *rand.Rand) []byte {
	codecOf := func(page *testfile.Page) testfile.Codec {
		return cmp.Or(p.opts.Columns[page.Column].Codec, p.opts.Default.Codec)
	}
	isCompressed := func(page *testfile.Page) bool { return codecOf(page) != testfile.Uncompressed }
	return p.withPage(rng, isCompressed, func(page *testfile.Page) {
		compress := page.Compress
		page.Compress = func(src []byte) []byte {
			damaged := mutateBytes(rng, compress(src))
			if codecOf(page) == testfile.Gzip && !oneIn(rng, 8) {
				mendGzipTrailer(damaged)
			}
			return damaged
		}
	})
}

// mendGzipTrailer gives a member the CRC and the size of whatever it now holds.
func mendGzipTrailer(member []byte) {
	const headerSize, trailerSize = 10, 8
	rest := bytes.NewReader(member[min(headerSize, len(member)):])
	if data, err := io.ReadAll(flate.NewReader(rest)); err == nil && rest.Len() >= trailerSize {
		binary.LittleEndian.PutUint64(member[len(member)-rest.Len():], uint64(len(data))<<32|uint64(crc32.ChecksumIEEE(data)))
	}
}

func levels(p *parquet, rng *rand.Rand) []byte {
	return p.withPage(rng, func(page *testfile.Page) bool { return page.Def != nil }, func(page *testfile.Page) {
		if page.Rep != nil && oneIn(rng, 2) {
			page.Rep = mutateBytes(rng, page.Rep)
		} else {
			page.Def = mutateBytes(rng, page.Def)
		}
	})
}

func values(p *parquet, rng *rand.Rand) []byte {
	return p.withValues(rng, func(page *testfile.Page) bool { return page.Type != testfile.DictionaryPage })
}

func dictionary(p *parquet, rng *rand.Rand) []byte {
	return p.withValues(rng, func(page *testfile.Page) bool { return page.Type == testfile.DictionaryPage })
}

func anyValues(p *parquet, rng *rand.Rand) []byte { return p.withValues(rng, anyPage) }

func (p *parquet) withValues(rng *rand.Rand, fits func(*testfile.Page) bool) []byte {
	hasValues := func(page *testfile.Page) bool { return len(page.Values) > 0 && fits(page) }
	return p.withPage(rng, hasValues, func(page *testfile.Page) { page.Values = mutateBytes(rng, page.Values) })
}

func indexFields(p *parquet, rng *rand.Rand) []byte {
	if p.numIndexes == 0 {
		return nil
	}
	before := rng.IntN(p.numIndexes)
	return p.write(hooks{index: func(columnIndex, offsetIndex testfile.Struct) {
		switch before--; {
		case before != -1:
		case columnIndex != nil && oneIn(rng, 2):
			mutateThrift(rng, columnIndex)
		default:
			mutateThrift(rng, offsetIndex)
		}
	}})
}

// indexBytes damages what lies between the row groups and the footer.
func indexBytes(p *parquet, rng *rand.Rand) []byte {
	if p.indexStart == footerStart(p.file) {
		return nil
	}
	file := slices.Clone(p.file)
	mutateInPlace(rng, file[p.indexStart:footerStart(file)])
	return file
}

// anyPart favours the values, since those are what a table's own code gets to see.
func anyPart(p *parquet, rng *rand.Rand) []byte {
	for {
		d := pick[fileDamage](rng, anyValues, anyValues, anyValues, levels, levels, footerFields, footerFields, footerBytes, pageHeaderFields, compressedPage)
		if file := d(p, rng); file != nil {
			return file
		}
	}
}
