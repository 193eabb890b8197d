package crypt

import (
	"bytes"
	"context"
	"crypto/subtle"
	"errors"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/format"
)

// signatureSize is the bytes that follow a plaintext footer.
const signatureSize = nonceSize + tagSize

// Options are what the user gives. Package reader documents them.
type Options struct {
	Key                   keyFunc
	AADPrefix             []byte
	RequireAuthentication bool
}

// A File has the keys of an encrypted file. Goroutines may share it.
type File struct {
	*format.Encryption
	FooterEncrypted bool
	FooterAuthentic bool // false for a plaintext footer whose key is not available

	aad         []byte // what the AAD of every module starts with
	lacksPrefix bool
	keys        keyring
}

// ParseFooter decodes any footer, and authenticates it if it can. The File is nil unless the file is encrypted.
func ParseFooter(ctx context.Context, stored []byte, isEncrypted bool, opts Options, limits limit.Limits) (parsed *format.Footer, f *File, err error) {
	if isEncrypted {
		if stored, f, err = OpenFooter(ctx, stored, opts); err != nil {
			return nil, nil, err
		}
	}
	if parsed, err = format.ParseFooter(stored, limits); err != nil {
		return nil, nil, err
	}
	switch {
	case isEncrypted:
	case parsed.Encryption != nil:
		if f, err = newFile(parsed.Encryption, opts); err == nil {
			err = f.checkSignature(ctx, stored, parsed.SpareBytes, opts.RequireAuthentication)
		}
	case opts.RequireAuthentication:
		err = errs.Key("authentication is required, but the file is not encrypted")
	case opts.Key != nil && parsed.SpareBytes == signatureSize:
		err = errs.Corrupt("the footer fails authentication: it has a signature, but names no algorithm")
	}
	return parsed, f, err
}

// OpenFooter returns the plaintext of an encrypted footer.
func OpenFooter(ctx context.Context, stored []byte, opts Options) ([]byte, *File, error) {
	encryption, module, err := format.ParseFileCrypto(stored)
	if err != nil {
		return nil, nil, err
	}
	f, err := newFile(encryption, opts)
	if err != nil {
		return nil, nil, err
	}
	c, err := f.footerCipher(ctx)
	if err != nil {
		return nil, nil, err
	}
	plain, err := c.Open(footer, module)
	f.FooterEncrypted, f.FooterAuthentic = true, err == nil
	return plain, f, err
}

func newFile(e *format.Encryption, opts Options) (*File, error) {
	f := &File{Encryption: e, keys: keyring{ask: opts.Key, results: map[keyID]*keyResult{}}}
	prefix := e.AADPrefix
	switch given := opts.AADPrefix; {
	case opts.RequireAuthentication && f.hasCTRPages():
		return nil, errs.Key("authentication is required, but the file is encrypted with %v, which does not authenticate pages", e.Algorithm)
	case e.SupplyAADPrefix && len(prefix) == 0:
		prefix, f.lacksPrefix = given, len(given) == 0
	case len(given) > 0 && !bytes.Equal(given, prefix):
		return nil, errs.Key("the file is encrypted with the AAD prefix %.200q, and not %q", prefix, given)
	}
	f.aad = slices.Concat(prefix, e.FileID)
	return f, nil
}

func (f *File) hasCTRPages() bool { return f.Algorithm == format.AESGCMCTR }

func (f *File) footerCipher(ctx context.Context) (*Cipher, error) {
	k, err := f.keys.get(ctx, f.KeyMetadata, footerColumn, nil)
	return f.newCipher(ctx, "file", k, err)
}

// newCipher makes a cipher from the result of keyring.get, or explains why it cannot.
func (f *File) newCipher(ctx context.Context, owner string, k *key, keyErr error) (*Cipher, error) {
	switch {
	case keyErr != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case keyErr != nil:
		return nil, missing(owner, keyErr)
	case f.Algorithm == 0:
		return nil, errs.Unsupported("the %s is encrypted with an unsupported algorithm", owner)
	case f.lacksPrefix:
		return nil, errs.Key("the %s is encrypted with an AAD prefix that is not stored, and was not given", owner)
	}
	return &Cipher{file: f, key: k}, nil
}

// checkSignature verifies a plaintext footer by encrypting it again: the signature is the nonce
// and tag of that encryption.
func (f *File) checkSignature(ctx context.Context, stored []byte, spareBytes int, required bool) error {
	c, err := f.footerCipher(ctx)
	switch {
	case errors.Is(err, errNoKey) && !required: // a plaintext footer is meant for readers without keys too
		return nil
	case err != nil:
		return err
	case spareBytes < signatureSize:
		return WrongSize(footer)
	}
	signed, signature := stored[:len(stored)-signatureSize], stored[len(stored)-signatureSize:]
	sealed := c.key.gcm.Seal(nil, signature[:nonceSize], signed, c.appendAAD(nil, footer, 0))
	if subtle.ConstantTimeCompare(sealed[len(signed):], signature[nonceSize:]) == 0 {
		return c.failure(footer)
	}
	f.FooterAuthentic = true
	return nil
}

// CheckAuthentic returns the reason why the footer has not been authenticated, if there is one.
func (f *File) CheckAuthentic() error {
	if f == nil || f.FooterAuthentic {
		return nil
	}
	return errs.Key("the file is encrypted, and the signature of its footer cannot be checked without %s", nameOf(f.KeyMetadata))
}

// A Place identifies an encrypted column chunk.
type Place struct {
	Group            *format.RowGroup
	RowGroup, Column int
	PathOf           func(column int) []string
}

// KeyMetadataOf returns the metadata of a chunk's key.
func (f *File) KeyMetadataOf(crypto format.ChunkCrypto) []byte {
	if crypto.HasOwnKey {
		return crypto.KeyMetadata
	}
	return f.KeyMetadata
}

// OpenChunk decrypts a chunk's encrypted metadata into meta, and returns the cipher for its other modules.
func (f *File) OpenChunk(ctx context.Context, meta *format.Chunk, p Place) (*Cipher, error) {
	if f == nil {
		return nil, errs.Corrupt("the column is encrypted, but the footer names no algorithm")
	}
	crypto, err := p.Group.ChunkCrypto(p.Column)
	if err != nil {
		return nil, err
	}
	keyColumn := footerColumn
	if crypto.HasOwnKey {
		keyColumn = p.Column
	}
	k, err := f.keys.get(ctx, f.KeyMetadataOf(crypto), keyColumn, p.PathOf)
	c, err := f.newCipher(ctx, "column", k, err)
	if err != nil {
		return nil, err
	}
	c.rowGroup, c.column = p.RowGroup, p.Column
	if crypto.Metadata == nil {
		if meta.Type == format.NoType {
			return nil, errs.Corrupt("the encrypted column chunk has no metadata")
		}
		return c, nil
	}
	plain, err := c.Open(columnMetadata, crypto.Metadata)
	if err != nil {
		return nil, err
	}
	return c, meta.SetMetadata(plain)
}
