package colread

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/format"
)

// A dataPage is a leaf's progress through its current page. The page is opened
// in two steps, each as late as possible: its levels, and then its values. So a
// page of nulls needs no value bytes, and in version 2 is never decompressed.
type dataPage struct {
	isFirst bool // no page of the chunk has been read yet
	left    int  // entries not yet taken
	toSkip  int  // skipped entries that the def and value decoders have yet to pass

	rowsStarted int // among the entries taken, inside lists

	levelsOpen, valuesOpen bool
	def, rep               levelDecoder
	rest                   []byte // after the levels
}

// hasEntries moves on to a page with an entry left, unless the chunk has none.
// While skipping it passes over the dictionary, which may never be needed.
func (l *leaf) hasEntries(reading bool) (bool, error) {
	for l.page.left == 0 {
		if l.page.toSkip > 0 && l.pages.Header.Encoding == format.DeltaByteArray && l.pages.Chunk().Writer.ChainsPrefixes {
			if err := l.applySkips(); err != nil { // the next page needs this one's last value
				return false, err
			}
		}
		if err := l.values.leavePage(); err != nil {
			return false, err
		}
		if found, err := l.pages.Next(); !found {
			return false, err
		}
		if l.pages.Header.Type != format.DictionaryPage {
			l.page = dataPage{left: int(l.pages.Header.NumValues)}
			continue
		}
		if !l.page.isFirst {
			return false, errs.Corrupt("a dictionary page is not the first page of its column chunk")
		}
		l.page.isFirst = false
		if reading && !l.values.hasDictionary {
			if err := l.loadDictionary(); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (l *leaf) loadDictionary() error {
	header := &l.pages.Header
	if header.Encoding != format.Plain && !usesDictionary(header.Encoding) {
		return errs.Unsupported("unsupported encoding %v of a dictionary page", header.Encoding)
	}
	stored, err := l.pages.Stored()
	if err != nil {
		return err
	}
	if err := l.pages.DecompressTo(&l.values.dictionaryPage, &l.values.claims.dictionaryPage, stored, int(header.UncompressedSize)); err != nil {
		return err
	}
	err = l.values.parseDictionary(int(header.NumValues))
	l.values.hasDictionary = err == nil
	return err
}

func usesDictionary(e format.Encoding) bool {
	return e == format.RLEDictionary || e == format.PlainDictionary
}

func (l *leaf) openLevels() error {
	if l.page.levelsOpen {
		return nil
	}
	l.page.levelsOpen = true
	l.scan.PagesSkipped--
	l.scan.PagesRead++
	if usesDictionary(l.pages.Header.Encoding) && !l.values.hasDictionary {
		if err := l.pages.VisitDictionary(l.loadDictionary); err != nil {
			return err
		}
	}
	stored, err := l.pages.Stored()
	if err != nil {
		return err
	}
	if l.pages.Header.Type == format.DataPageV2 {
		err = l.openLevelsV2(stored)
	} else {
		err = l.openLevelsV1(stored)
	}
	if err != nil {
		return err
	}
	return l.checkLevels()
}

// openLevelsV1 splits a page that is compressed as a whole.
func (l *leaf) openLevelsV1(stored []byte) error {
	header := &l.pages.Header
	rest, err := l.pages.Decompress(stored, int(header.UncompressedSize))
	if err != nil {
		return err
	}
	if rest, err = l.page.rep.resetV1(rest, header.RepetitionEncoding, l.node.Rep, int(header.NumValues)); err != nil {
		return err
	}
	l.page.rest, err = l.page.def.resetV1(rest, header.DefinitionEncoding, l.node.Def, int(header.NumValues))
	return err
}

// openLevelsV2 splits a page whose levels stand uncompressed before its values.
func (l *leaf) openLevelsV2(stored []byte) error {
	repEnd := int(l.pages.Header.RepetitionBytes)
	defEnd := repEnd + int(l.pages.Header.DefinitionBytes)
	l.page.rest = stored[defEnd:]
	if err := l.page.rep.reset(stored[:repEnd], l.node.Rep); err != nil {
		return err
	}
	return l.page.def.reset(stored[repEnd:defEnd], l.node.Def)
}

func (l *leaf) openValues() error {
	if l.page.valuesOpen {
		return nil
	}
	l.page.valuesOpen = true
	header, encoded := &l.pages.Header, l.page.rest
	if header.Type == format.DataPageV2 {
		var err error
		size := header.UncompressedSize - header.RepetitionBytes - header.DefinitionBytes
		if encoded, err = l.pages.Decompress(encoded, int(size)); err != nil {
			return err
		}
	}
	err := l.values.reset(header.Encoding, encoded)
	l.values.chainsPrefixes = l.values.chainsPrefixes || header.Encoding == format.DeltaByteArray && l.pages.Chunk().Writer.ChainsPrefixes
	return err
}
