package spark

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/parqvec/parqvec/scanexec/storage"
)

// javaURIs spells the paths in _metadata as java.net.URI does, which escapes fewer characters than net/url.
type javaURIs struct{ storage.FS }

func (files javaURIs) URI(name string) string {
	escaped := files.FS.URI(name)
	plain, err := url.PathUnescape(escaped)
	if err != nil {
		return escaped
	}
	var uri strings.Builder
	for _, r := range plain {
		if isLegalInJavaPath(r) {
			uri.WriteRune(r)
			continue
		}
		for _, b := range utf8.AppendRune(nil, r) {
			fmt.Fprintf(&uri, "%%%02X", b)
		}
	}
	return uri.String()
}

func isLegalInJavaPath(r rune) bool {
	if r >= utf8.RuneSelf {
		return !unicode.IsControl(r) && !unicode.Is(unicode.Z, r)
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-!.~'()*,;:$&+=/@", r)
}
