package format

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// An Algorithm is a way to encrypt a file. It is 0 for one that is unknown.
type Algorithm int8

// The algorithms differ in the cipher of pages.
const (
	AESGCM    Algorithm = 1
	AESGCMCTR Algorithm = 2
)

func (a Algorithm) String() string { return [...]string{"unknown", "AES_GCM_V1", "AES_GCM_CTR_V1"}[a] }

// Encryption holds the unencrypted parameters of an encrypted file. Its bytes are views of the footer.
type Encryption struct {
	Algorithm       Algorithm
	AADPrefix       []byte // nil unless it is stored
	SupplyAADPrefix bool
	FileID          []byte
	KeyMetadata     []byte // of the footer's key
}

// ParseFileCrypto decodes the FileCryptoMetaData at the start of b, and returns the encrypted footer behind it.
func ParseFileCrypto(b []byte) (e *Encryption, rest []byte, err error) {
	d := decoder{b: b}
	var seen fieldSet
	var keyMetadata []byte
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireStruct:
			e = d.encryptionAlgorithm()
			seen.add(f)
		case 2<<4 | wireBinary:
			keyMetadata = d.binary()
		default:
			d.skip(f)
		}
	}
	d.require(seen, "FileCryptoMetaData", []requirement{{1, "encryption_algorithm"}})
	if d.err != nil {
		return nil, nil, fmt.Errorf("encrypted footer: %w", d.err)
	}
	e.KeyMetadata = keyMetadata
	return e, b[d.pos:], nil
}

func (d *decoder) encryptionAlgorithm() *Encryption {
	e := new(Encryption)
	for member := d.next(noField); member != noField; member = d.next(member) {
		if member != 1<<4|wireStruct && member != 2<<4|wireStruct {
			d.skip(member)
			continue
		}
		e.Algorithm = Algorithm(member.id())
		for f := d.next(noField); f != noField; f = d.next(f) {
			switch f {
			case 1<<4 | wireBinary:
				e.AADPrefix = d.binary()
			case 2<<4 | wireBinary:
				e.FileID = d.binary()
			case 3<<4 | wireTrue:
				e.SupplyAADPrefix = true
			default:
				d.skip(f)
			}
		}
	}
	return e
}

// ChunkCrypto says how a column chunk is encrypted. Its bytes are views of the footer.
type ChunkCrypto struct {
	HasOwnKey   bool // else it has the footer's
	KeyMetadata []byte
	Metadata    []byte // the encrypted ColumnMetaData, or nil
}

// ChunkCrypto decodes the encryption fields of a column whose [Chunk] is Encrypted.
func (g *RowGroup) ChunkCrypto(column int) (c ChunkCrypto, err error) {
	d := decoder{b: g.footer, pos: int(g.chunkStarts[column])}
	known := false
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 8<<4 | wireStruct:
			known = d.columnCrypto(&c)
		case 9<<4 | wireBinary:
			c.Metadata = d.binary()
		default:
			d.skip(f)
		}
	}
	if !known {
		d.fail(errs.Unsupported("the column is encrypted with an unsupported kind of key"))
	}
	return c, d.err
}

func (d *decoder) columnCrypto(c *ChunkCrypto) (known bool) {
	for member := d.next(noField); member != noField; member = d.next(member) {
		if member != 2<<4|wireStruct {
			known = known || member == 1<<4|wireStruct
			d.skip(member)
			continue
		}
		known, c.HasOwnKey = true, true
		for f := d.next(noField); f != noField; f = d.next(f) {
			if f == 2<<4|wireBinary {
				c.KeyMetadata = d.binary()
			} else {
				d.skip(f)
			}
		}
	}
	return known
}

// SetMetadata replaces the chunk's ColumnMetaData fields with those encoded in b. The
// chunk keeps a reference to b.
func (c *Chunk) SetMetadata(b []byte) error {
	was := *c
	*c = blankChunk
	c.ExternalFile, c.Encrypted, c.ColumnIndex, c.OffsetIndex = was.ExternalFile, was.Encrypted, was.ColumnIndex, was.OffsetIndex
	c.BloomFilter = was.BloomFilter // arrow-go writes it only in the unencrypted metadata
	d := decoder{b: b}
	d.columnMetaData(c)
	c.BloomFilter.clearIfImpossible()
	return d.err
}
