package tool

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/text/savedtext"
	"github.com/parqvec/parqvec/internal/text/schematext"
	"github.com/parqvec/parqvec/vector"
)

// maxTextBytes is the limit on a file of keys, of headers or of a schema.
const maxTextBytes = 64 << 20

// readText returns the text of a file, with LF at the ends of its lines.
// Its errors leave out the path, since a secret may have been given in its place.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(savedtext.NewReader(file), maxTextBytes+1))
	if len(text) > maxTextBytes {
		return "", errs.Limit("it is larger than the limit of %d MiB", maxTextBytes>>20)
	}
	return lineEnds.Replace(string(text)), cmp.Or(errors.Unwrap(err), err)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ParseSchema reads a schema, or @FILE for a file that holds one. Text that is
// itself a schema, such as "@timestamp: string", does not name a file.
func ParseSchema(arg string) (*vector.Schema, error) {
	schema, syntaxErr := schematext.Parse(arg)
	path, isFile := strings.CutPrefix(arg, "@")
	if syntaxErr == nil || !isFile {
		return schema, syntaxErr
	}
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the file: %w; nor is the argument a %w", err, syntaxErr)
	}
	return schematext.Parse(text)
}
