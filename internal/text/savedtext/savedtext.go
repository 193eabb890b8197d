// Package savedtext turns the bytes of a text file into text.
package savedtext

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader drops a byte order mark, and converts UTF-16 that has one to UTF-8. All other bytes pass unchanged.
func NewReader(saved io.Reader) io.Reader {
	return transform.NewReader(saved, unicode.BOMOverride(transform.Nop))
}
