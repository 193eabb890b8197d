package page

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
)

// readEncryptedHeader decrypts and parses the next header, and changes its CompressedSize
// to that of the plaintext.
func (r *Reader) readEncryptedHeader() error {
	if !r.mayExtendTo(r.Offset + crypt.LengthSize) {
		return crypt.WrongSize(crypt.DataPageHeader)
	}
	length, err := r.stream.Bytes(r.Offset, crypt.LengthSize)
	if err != nil {
		return err
	}
	r.body = r.Offset + crypt.Size(length)
	if !r.mayExtendTo(r.body) || r.body-r.Offset > maxHeaderSize {
		return crypt.WrongSize(crypt.DataPageHeader)
	}
	plain, isDictionary, err := r.decryptHeader(r.nextPage)
	if err != nil {
		return err
	}
	h := &r.Header
	if _, err := format.ParsePageHeader(h, plain); err != nil {
		return err
	}
	if isData := h.Type == format.DataPage || h.Type == format.DataPageV2; isDictionary != (h.Type == format.DictionaryPage) || !isDictionary && !isData {
		return errs.Corrupt("the encrypted header of a page states the wrong type %d", h.Type)
	}
	if err := r.findNext(); err != nil {
		return err
	}
	cipher, module := r.chunk.Cipher, r.pageModule()
	h.CompressedSize -= int32(cipher.Overhead(module))
	// The algorithm stated before an encrypted footer is not authenticated, so a GCM page could be
	// decrypted as CTR. A codec would refuse the result; an uncompressed page shows it by its size.
	isMistaken := !cipher.Authenticates(module) && r.chunk.Codec == format.Uncompressed && h.CompressedSize != h.UncompressedSize
	if isMistaken || h.CompressedSize < h.RepetitionBytes+h.DefinitionBytes {
		return crypt.WrongSize(module)
	}
	return nil
}

// decryptHeader tries both kinds for the first page, since writers do not always say that it is a dictionary.
func (r *Reader) decryptHeader(page int) (plain []byte, isDictionary bool, err error) {
	stored, err := r.storedHeader()
	if err != nil {
		return nil, false, err
	}
	if r.Offset == r.chunk.Start {
		plain, err = r.decrypt(crypt.DictionaryPageHeader, 0, stored, 0)
		if err == nil || r.chunk.DataStart != 0 {
			return plain, true, err
		}
	}
	plain, err = r.decrypt(crypt.DataPageHeader, page, stored, 0)
	return plain, false, err
}

func (r *Reader) pageModule() crypt.Module {
	if r.Header.Type == format.DictionaryPage {
		return crypt.DictionaryPage
	}
	return crypt.DataPage
}

func (r *Reader) decryptPage(stored []byte) ([]byte, error) {
	numPlain := int(r.Header.RepetitionBytes + r.Header.DefinitionBytes)
	if values := stored[numPlain:]; !r.chunk.Writer.PlainLevels || crypt.Size(values) != int64(len(values)) {
		numPlain = 0
	}
	return r.decrypt(r.pageModule(), r.nextPage-1, stored, numPlain)
}

func (r *Reader) decrypt(m crypt.Module, page int, stored []byte, numPlain int) ([]byte, error) {
	if r.plain == nil {
		r.plain = new(crypt.Buffer)
	}
	return r.chunk.Cipher.OpenPage(r.plain, r.scan.Fetcher.Budget, m, page, stored, numPlain)
}
