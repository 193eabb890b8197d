package listing

import (
	"encoding/hex"
	"strings"
)

const nullText = "__HIVE_DEFAULT_PARTITION__"

// A Pair is a directory's name of the form key=value, unescaped.
type Pair struct {
	Key   string
	Value *string // nil for null
	// Escaped is the value as the name spells it.
	Escaped string
}

// ParsePair reports false for a name that has no key.
func ParsePair(name string) (p Pair, ok bool) {
	key, escaped, ok := strings.Cut(name, "=")
	if !ok || key == "" {
		return Pair{}, false
	}
	p = Pair{Key: unescape(key), Escaped: escaped}
	if escaped != nullText {
		p.Value = new(unescape(escaped))
	}
	return p, true
}

// unescape turns each %XX into a byte. Unlike url.PathUnescape, it leaves a bad escape as it is.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	result := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c = decoded[0]
				i += 2
			}
		}
		result = append(result, c)
	}
	return string(result)
}
