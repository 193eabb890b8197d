package sparktext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// EscapePath escapes the path of a URI as java.net.URI does, and so as Spark's _metadata has it. That escapes fewer
// characters than net/url.
func EscapePath(path string) string {
	var escaped strings.Builder
	for path != "" {
		r, size := utf8.DecodeRuneInString(path)
		isInvalid := r == utf8.RuneError && size == 1
		if !isInvalid && isLegalInPath(r) {
			escaped.WriteRune(r)
		} else {
			for i := range size {
				fmt.Fprintf(&escaped, "%%%02X", path[i])
			}
		}
		path = path[size:]
	}
	return escaped.String()
}

func isLegalInPath(r rune) bool {
	if r >= utf8.RuneSelf {
		return !unicode.IsControl(r) && !unicode.Is(unicode.Z, r)
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-!.~'()*,;:$&+=/@", r)
}
