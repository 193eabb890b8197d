package reader

import (
	"bytes"
	"context"
	"errors"

	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
)

// Decryption holds the keys and settings for reading an encrypted file. The zero value reads files that
// are not encrypted, and the unencrypted columns of a file with a plaintext footer.
type Decryption struct {
	// Key returns the AES key of 16, 24 or 32 bytes for this key metadata, or nil if it is not available.
	// column is the stored path of the leaf that needs the key, or nil for the footer's key. Use it to
	// tell apart keys that have no metadata.
	//
	// Key is called for the footer's key when the file is opened, and for a column's key when
	// that column is first used. The result is cached, even if it is an error. Goroutines may
	// call Key at the same time.
	Key func(ctx context.Context, metadata []byte, column []string) ([]byte, error)

	// AADPrefix is the identity that the writer gave the file. It is required if the file does not store
	// it. An encrypted file with a different prefix is refused.
	AADPrefix []byte

	// RequireAuthentication refuses a file that could be a forgery: one that is not encrypted, uses the
	// algorithm AES_GCM_CTR_V1, or whose footer key is not available.
	RequireAuthentication bool
}

// Encryption describes how a file is encrypted.
type Encryption struct {
	Algorithm   string // AES_GCM_V1 or AES_GCM_CTR_V1
	KeyMetadata []byte // of the footer's key
	AADPrefix   []byte // nil unless it is stored

	// A footer that is not encrypted is signed. FooterAuthentic says that the footer's key was available
	// and showed the footer to be unchanged.
	FooterEncrypted, FooterAuthentic bool
}

func (f *File) describeEncryption() *Encryption {
	c := f.crypt
	if c == nil {
		return nil
	}
	return &Encryption{c.Algorithm.String(), bytes.Clone(c.KeyMetadata), bytes.Clone(c.AADPrefix), c.FooterEncrypted, c.FooterAuthentic}
}

// chunk decodes the metadata of a column chunk over *dst. The cipher is nil unless the chunk is encrypted.
func (f *File) chunk(ctx context.Context, dst *format.Chunk, rowGroup, column int) (*crypt.Cipher, error) {
	group := &f.footer.RowGroups[rowGroup]
	if err := group.Chunk(dst, column); err != nil || !dst.Encrypted {
		return nil, err
	}
	return f.crypt.OpenChunk(ctx, dst, crypt.Place{Group: group, RowGroup: rowGroup, Column: column, PathOf: f.schema.LeafPath})
}

// describeAnyChunk describes a chunk that may be encrypted. A missing key marks it as Locked and is not an
// error, so that the other columns can still be described.
func (f *File) describeAnyChunk(rowGroup, column int) (ColumnChunk, error) {
	var meta format.Chunk
	_, err := f.chunk(context.Background(), &meta, rowGroup, column)
	_, locked := errors.AsType[crypt.MissingKeyError](err)
	if err != nil && !locked {
		return ColumnChunk{}, err
	}
	described := f.describeChunk(f.schema.Leaves[column], &meta)
	if !meta.Encrypted {
		return described, nil
	}
	if meta.Type == format.NoType {
		described.Codec = ""
	}
	crypto, err := f.footer.RowGroups[rowGroup].ChunkCrypto(column)
	described.Encrypted, described.Locked, described.KeyMetadata = true, locked, bytes.Clone(f.crypt.KeyMetadataOf(crypto))
	return described, err
}
