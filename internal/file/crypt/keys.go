package crypt

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"errors"
	"fmt"
	"sync"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A keyFunc returns the key that has this metadata, or nil if there is none. column is nil for the footer's key.
type keyFunc = func(ctx context.Context, metadata []byte, column []string) ([]byte, error)

// errNoKey is the cause when a key was not supplied, as opposed to being wrong or failing to load.
var errNoKey = errors.New("which was not given")

type key struct {
	name  string // for errors
	block cipher.Block
	gcm   cipher.AEAD
}

// A keyring asks for each key once, and not before it is needed, since that may be a call to a service.
type keyring struct {
	ask     keyFunc
	mu      sync.Mutex
	results map[keyID]*keyResult
}

type keyID struct {
	metadata string
	column   int // tells keys without metadata apart
}

// footerColumn is the column number that stands for the footer.
const footerColumn = -1

type keyResult struct {
	lock chan struct{} // a lock that can be waited for with a context
	key  *key
	err  error
}

func (r *keyring) resultFor(metadata []byte, column int) *keyResult {
	if len(metadata) > 0 {
		column = 0
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.results[keyID{string(metadata), column}]
	if a == nil {
		a = &keyResult{lock: make(chan struct{}, 1)}
		r.results[keyID{string(metadata), column}] = a
	}
	return a
}

// get calls pathOf only if it has to ask for a column's key.
func (r *keyring) get(ctx context.Context, metadata []byte, column int, pathOf func(column int) []string) (*key, error) {
	a := r.resultFor(metadata, column)
	select {
	case a.lock <- struct{}{}:
		defer func() { <-a.lock }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if a.key == nil && a.err == nil {
		var path []string
		if column != footerColumn {
			path = pathOf(column)
		}
		found, err := r.fetch(ctx, metadata, path)
		if err != nil && ctx.Err() != nil { // do not cache one scan's cancellation for other scans
			return nil, ctx.Err()
		}
		a.key, a.err = found, err
	}
	return a.key, a.err
}

func (r *keyring) fetch(ctx context.Context, metadata []byte, path []string) (*key, error) {
	k := &key{name: nameOf(metadata)}
	var secret []byte
	var err error
	if r.ask != nil {
		secret, err = r.ask(ctx, bytes.Clone(metadata), path)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s, which could not be had: %w", k.name, err)
	case len(secret) == 0:
		return nil, fmt.Errorf("%s, %w", k.name, errNoKey)
	}
	if k.block, err = aes.NewCipher(secret); err != nil {
		return nil, fmt.Errorf("%s, which was given with %d bytes, and not 16, 24 or 32", k.name, len(secret))
	}
	if k.gcm, err = cipher.NewGCM(k.block); err != nil {
		return nil, fmt.Errorf("%s: %w", k.name, err)
	}
	return k, nil
}

// A MissingKeyError says that a key could not be obtained, so no decryption was tried.
type MissingKeyError struct{ error }

func (e MissingKeyError) Unwrap() error { return e.error }

func missing(owner string, cause error) error {
	return MissingKeyError{errs.Key("the %s is encrypted, and needs %w", owner, cause)}
}

// MetadataText returns key metadata as it is if that is UTF-8, and else in base64.
func MetadataText(metadata []byte) string {
	if utf8.Valid(metadata) {
		return string(metadata)
	}
	return base64.StdEncoding.EncodeToString(metadata)
}

func nameOf(metadata []byte) string {
	if len(metadata) == 0 {
		return `the key with the empty metadata ""`
	}
	// The limit is long enough for the JSON that Arrow and Spark write for a KMS.
	return fmt.Sprintf("the key %.500q", MetadataText(metadata))
}
