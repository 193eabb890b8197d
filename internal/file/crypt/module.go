// Package crypt decrypts the modules of an encrypted file: its footer, and the
// metadata, pages, indexes and Bloom filter of each column chunk.
//
//	GCM   length (4 bytes) | nonce (12) | ciphertext | tag (16)
//	CTR   length (4 bytes) | nonce (12) | ciphertext
//
// A tag also covers additional data (AAD) that is not stored: the file's identity, the
// kind of module and its place. So a module that has been moved fails like a changed one.
package crypt

import (
	"crypto/cipher"
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// A Module is a kind of thing that is encrypted on its own. Its number is that of the specification.
type Module byte

// The modules.
const (
	footer Module = iota
	columnMetadata
	DataPage
	DictionaryPage
	DataPageHeader
	DictionaryPageHeader
	ColumnIndex
	OffsetIndex
	BloomHeader
	BloomBitset
)

func (m Module) String() string {
	return [...]string{
		"footer", "column metadata", "data page", "dictionary page", "data page header", "dictionary page header",
		"column index", "offset index", "Bloom filter header", "Bloom filter",
	}[m]
}

const (
	// LengthSize is the bytes that [Size] needs.
	LengthSize = 4
	nonceSize  = 12
	tagSize    = 16

	maxSuffixSize = 7 // of the AAD, behind the file's part
)

// Size returns the bytes that the module at the start of b says it takes, or 0 if b is too short to say.
func Size(b []byte) int64 {
	if len(b) < LengthSize {
		return 0
	}
	return LengthSize + int64(binary.LittleEndian.Uint32(b))
}

// A Cipher decrypts the modules of one column chunk. Goroutines may share it.
type Cipher struct {
	file             *File
	key              *key
	rowGroup, column int
}

// Authenticates reports whether tampering with such a module is detected.
func (c *Cipher) Authenticates(m Module) bool {
	return !c.file.hasCTRPages() || m != DataPage && m != DictionaryPage
}

// Overhead returns how much longer a module is than its plaintext.
func (c *Cipher) Overhead(m Module) int {
	if c.Authenticates(m) {
		return LengthSize + nonceSize + tagSize
	}
	return LengthSize + nonceSize
}

// Open decrypts a module other than a page or page header. If c is nil, it returns stored.
func (c *Cipher) Open(m Module, stored []byte) ([]byte, error) {
	if c == nil {
		return stored, nil
	}
	return c.open(make([]byte, c.bufferSize(stored)), m, 0, stored)
}

// A Buffer holds one plaintext at a time, in pooled memory.
type Buffer struct {
	bytes []byte
	claim limit.Claim
}

// Release gives the buffer's memory to the pool.
func (b *Buffer) Release() {
	if b != nil {
		mem.Put(&b.bytes)
		b.claim.Drop()
	}
}

// OpenPage decrypts a page or its header. The result is valid until dst is used again. Data pages count
// from 0. The first numPlain bytes are not encrypted, and are only copied.
func (c *Cipher) OpenPage(dst *Buffer, budget *limit.Budget, m Module, page int, stored []byte, numPlain int) ([]byte, error) {
	if err := dst.claim.Raise(budget, int64(c.bufferSize(stored))); err != nil {
		return nil, err
	}
	mem.Reuse(&dst.bytes, c.bufferSize(stored))
	copy(dst.bytes, stored[:numPlain])
	plain, err := c.open(dst.bytes[numPlain:], m, page, stored[numPlain:])
	return dst.bytes[:numPlain+len(plain)], err
}

// bufferSize covers the plaintext and, behind it, the AAD, which would otherwise cost an allocation.
func (c *Cipher) bufferSize(stored []byte) int { return len(stored) + len(c.file.aad) + maxSuffixSize }

func (c *Cipher) open(buffer []byte, m Module, page int, stored []byte) ([]byte, error) {
	size := len(stored) - c.Overhead(m)
	if size < 0 || Size(stored) != int64(len(stored)) {
		return nil, WrongSize(m)
	}
	nonce, ciphertext := stored[LengthSize:][:nonceSize], stored[LengthSize+nonceSize:]
	plain, spare := buffer[:size], buffer[size:size]
	if !c.Authenticates(m) {
		counter := binary.BigEndian.AppendUint32(append(spare, nonce...), 1)
		cipher.NewCTR(c.key.block, counter).XORKeyStream(plain, ciphertext)
		return plain, nil
	}
	if _, err := c.key.gcm.Open(plain[:0], nonce, ciphertext, c.appendAAD(spare, m, page)); err != nil {
		return nil, c.failure(m)
	}
	return plain, nil
}

// appendAAD keeps the low 16 bits of an ordinal, as do the writers that allow more.
func (c *Cipher) appendAAD(dst []byte, m Module, page int) []byte {
	dst = append(append(dst, c.file.aad...), byte(m))
	if m != footer {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(c.rowGroup))
		dst = binary.LittleEndian.AppendUint16(dst, uint16(c.column))
	}
	if m == DataPage || m == DataPageHeader {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(page))
	}
	return dst
}

// failure returns the error for a failed authentication. In the first module that a key decrypts, a wrong
// key looks the same as damage. In later ones, the key is known to be right.
func (c *Cipher) failure(m Module) error {
	if m != footer && m != columnMetadata {
		return errs.Corrupt("the encrypted %v fails authentication: it has been changed or moved", m)
	}
	suspects := c.key.name
	if c.file.SupplyAADPrefix {
		suspects += " or the AAD prefix"
	}
	return errs.Key("the %v of the encrypted file fails authentication: %s is wrong, or the file has been changed", m, suspects)
}

// WrongSize returns the error for a module whose stated length does not match the bytes that it occupies.
func WrongSize(m Module) error {
	return errs.Corrupt("the encrypted %v fails authentication: it is truncated, or its length has been changed", m)
}
