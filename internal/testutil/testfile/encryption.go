package testfile

import (
	"crypto/aes"
	"crypto/cipher"
	"maps"
	"slices"
)

// Encryption says how a file is encrypted.
type Encryption struct {
	// FooterKey encrypts or signs the footer. If Columns is nil, it encrypts every column too.
	FooterKey Key
	// Columns has the key of each leaf that is encrypted, by its dotted path. It may be FooterKey.
	Columns map[string]Key

	CTR             bool
	PlaintextFooter bool
	AADPrefix       string
	OmitAADPrefix   bool
	// PlainLevels leaves the levels of version 2 pages outside the module, as parquet-mr does.
	PlainLevels bool

	// BendModule may change the bytes of each module, or of a plaintext footer with its signature.
	BendModule func(*Module)
}

// A Key is an AES key with the metadata that the file has for it.
type Key struct{ Metadata, Secret string }

// A ModuleType is the kind of a module. Its number is that of the specification.
type ModuleType byte

// The module types.
const (
	FooterModule ModuleType = iota
	ColumnMetaDataModule
	DataPageModule
	DictionaryPageModule
	DataPageHeaderModule
	DictionaryPageHeaderModule
	ColumnIndexModule
	OffsetIndexModule
	BloomHeaderModule
	BloomBitsetModule
)

// A Module is a part of a file that has been encrypted, and is about to be written.
type Module struct {
	Type                   ModuleType
	RowGroup, Column, Page int // where they apply
	Bytes                  []byte
}

const (
	encryptedMagic = "PARE"
	fileID         = "testfile"
	nonceSize      = 12
	tagSize        = 16
)

// keyOf reports false for a leaf that is not encrypted.
func (e *Encryption) keyOf(l *leaf) (Key, bool) {
	if e == nil {
		return Key{}, false
	}
	if e.Columns == nil {
		return e.FooterKey, true
	}
	key, ok := e.Columns[l.name()]
	return key, ok
}

// encrypt returns a module's nonce and ciphertext. Nonces come from a counter, so that the output is reproducible.
func (w *writer) encrypt(key Key, m *Module, plain []byte) (nonce, ciphertext []byte) {
	e := w.opts.Encryption
	w.numModules++
	nonce = le.AppendUint64(make([]byte, nonceSize-8), w.numModules)
	block, err := aes.NewCipher([]byte(key.Secret))
	check(err)
	if e.CTR && (m.Type == DataPageModule || m.Type == DictionaryPageModule) {
		ciphertext = make([]byte, len(plain))
		cipher.NewCTR(block, slices.Concat(nonce, []byte{0, 0, 0, 1})).XORKeyStream(ciphertext, plain)
		return nonce, ciphertext
	}
	aad := append([]byte(e.AADPrefix+fileID), byte(m.Type))
	if m.Type != FooterModule {
		aad = le.AppendUint16(le.AppendUint16(aad, uint16(m.RowGroup)), uint16(m.Column))
	}
	if m.Type == DataPageModule || m.Type == DataPageHeaderModule {
		aad = le.AppendUint16(aad, uint16(m.Page))
	}
	gcm, err := cipher.NewGCM(block)
	check(err)
	return nonce, gcm.Seal(nil, nonce, plain, aad)
}

func (w *writer) bent(m *Module, parts ...[]byte) []byte {
	m.Bytes = slices.Concat(parts...)
	if w.opts.Encryption.BendModule != nil {
		w.opts.Encryption.BendModule(m)
	}
	return m.Bytes
}

func (w *writer) module(key Key, m *Module, plain []byte) []byte {
	nonce, ciphertext := w.encrypt(key, m, plain)
	return w.bent(m, appendWithLength(nil, slices.Concat(nonce, ciphertext)))
}

// seal returns a part of a chunk as it is stored.
func (w *writer) seal(c *chunk, t ModuleType, page int, plain []byte) []byte {
	key, ok := w.opts.Encryption.keyOf(c.leaf)
	if !ok {
		return plain
	}
	return w.module(key, &Module{Type: t, RowGroup: c.rowGroup, Column: c.column, Page: page}, plain)
}

func (w *writer) sealBody(c *chunk, p *Page, body []byte) []byte {
	e := w.opts.Encryption
	switch {
	case p.Type == DictionaryPage:
		return w.seal(c, DictionaryPageModule, 0, body)
	case p.Type == DataPageV2 && e != nil && e.PlainLevels:
		n := len(p.Rep) + len(p.Def)
		return slices.Concat(body[:n], w.seal(c, DataPageModule, p.Index, body[n:]))
	default:
		return w.seal(c, DataPageModule, p.Index, body)
	}
}

func (w *writer) sealHeader(c *chunk, p *Page) []byte {
	if p.Type == DictionaryPage {
		return w.seal(c, DictionaryPageHeaderModule, 0, p.Header.Encode())
	}
	return w.seal(c, DataPageHeaderModule, p.Index, p.Header.Encode())
}

// sealMetadata hides the ColumnMetaData of each chunk that the footer would not protect.
func (w *writer) sealMetadata() {
	e := w.opts.Encryption
	for _, c := range w.chunks {
		key, ok := e.keyOf(c.leaf)
		if !ok {
			continue
		}
		c.footer[8] = union(1)
		if key != e.FooterKey {
			c.footer[8] = Struct{2: Struct{1: listOf(c.path), 2: key.Metadata}}
		} else if !e.PlaintextFooter {
			continue
		}
		c.footer[9], c.footer[3] = w.seal(c, ColumnMetaDataModule, 0, c.meta.Encode()), nil
		if e.PlaintextFooter {
			stripped := maps.Clone(c.meta)
			stripped[12], stripped[13] = nil, nil // statistics, encoding_stats
			c.footer[3] = stripped
		}
	}
}

// sealFooter returns the footer as it is stored, and the file's magic.
func (w *writer) sealFooter(footer Struct) ([]byte, string) {
	e := w.opts.Encryption
	if e == nil {
		return footer.Encode(), magic
	}
	parameters := Struct{2: fileID}
	if e.OmitAADPrefix {
		parameters[3] = true
	} else if e.AADPrefix != "" {
		parameters[1] = e.AADPrefix
	}
	algorithm := Struct{1: parameters}
	if e.CTR {
		algorithm = Struct{2: parameters}
	}
	m := &Module{Type: FooterModule}
	if !e.PlaintextFooter {
		return slices.Concat(Struct{1: algorithm, 2: e.FooterKey.Metadata}.Encode(), w.module(e.FooterKey, m, footer.Encode())), encryptedMagic
	}
	footer[8], footer[9] = algorithm, e.FooterKey.Metadata
	plain := footer.Encode()
	nonce, ciphertext := w.encrypt(e.FooterKey, m, plain)
	return w.bent(m, plain, nonce, ciphertext[len(ciphertext)-tagSize:]), magic
}
