package listing

import (
	"encoding/hex"
	"strings"
)

const nullText = "__HIVE_DEFAULT_PARTITION__"

// A pair is a directory's name of the form column=value, unescaped.
type pair struct {
	column string
	value  *string // nil for null
	guess  guess
}

func parsePair(name string) (p pair, ok bool) {
	column, raw, ok := strings.Cut(name, "=")
	if !ok {
		return pair{}, false
	}
	p.column = unescape(column)
	if raw != nullText {
		p.value, p.guess = new(unescape(raw)), guessType(raw)
	}
	return p, true
}

func (p pair) sameColumn(q pair) bool { return strings.EqualFold(p.column, q.column) }

func (p pair) isMalformed() bool { return p.column == "" || p.value != nil && *p.value == "" }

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
