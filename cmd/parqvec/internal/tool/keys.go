package tool

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/file/crypt"
)

// Keys maps key metadata, as [crypt.MetadataText] gives it, to keys.
type Keys map[string][]byte

// Find serves as the Key of a reader.Decryption.
func (k Keys) Find(_ context.Context, metadata []byte, _ []string) ([]byte, error) {
	return k[crypt.MetadataText(metadata)], nil
}

// ReadKeys reads a JSON object from key metadata to base64 keys. Its errors quote nothing from
// the file, not even a name, since a key may have been put there by mistake.
func ReadKeys(path string) (Keys, error) {
	if strings.HasPrefix(strings.TrimSpace(path), "{") {
		return nil, errors.New("keys must be in a file: on the command line, other users can see them")
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the file of keys: %w", err)
	}
	keys, err := parseKeys([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

func parseKeys(text []byte) (Keys, error) {
	in, keys := json.NewDecoder(bytes.NewReader(text)), Keys{}
	fault := func(what string) error {
		return fmt.Errorf("line %d: %s", 1+bytes.Count(text[:in.InputOffset()], []byte("\n")), what)
	}
	const malformed = `want a JSON object from key metadata to base64 keys, as in {"name": "..."}, ` +
		"with plain quotes and spaces, and no comment or final comma"
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the file of keys is not UTF-8 text: save it as that")
	}
	if token, _ := in.Token(); token != json.Delim('{') {
		return nil, fault(malformed)
	}
	for entry := 1; in.More(); entry++ {
		var encoded string
		token, _ := in.Token()
		name, ok := token.(string)
		if !ok || in.Decode(&encoded) != nil {
			return nil, fault(malformed)
		}
		key, err := decodeBase64(encoded)
		switch {
		case err != nil:
			return nil, fault(fmt.Sprintf("key %d is not in base64", entry))
		case len(key) != 16 && len(key) != 24 && len(key) != 32:
			return nil, fault(fmt.Sprintf("key %d has %d bytes, and not 16, 24 or 32", entry, len(key)))
		case keys[name] != nil && !bytes.Equal(keys[name], key):
			return nil, fault(fmt.Sprintf("key %d has the same name as another", entry))
		}
		keys[name] = key
	}
	if token, _ := in.Token(); token != json.Delim('}') {
		return nil, fault(malformed)
	}
	if _, err := in.Token(); !errors.Is(err, io.EOF) {
		return nil, fault(malformed)
	}
	return keys, nil
}

// decodeBase64 takes both alphabets, with padding or without.
func decodeBase64(text string) ([]byte, error) {
	text = strings.NewReplacer("-", "+", "_", "/").Replace(strings.TrimRight(strings.TrimSpace(text), "="))
	return base64.RawStdEncoding.DecodeString(text)
}
