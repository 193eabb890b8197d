package scalar

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// ParseUUID reads 32 hexadecimal digits in any case. Each of the usual four hyphens may be left out.
func ParseUUID(text string) (id [16]byte, err error) {
	rest, filled := text, id[:0]
	for group, length := range [...]int{8, 4, 4, 4, 12} {
		if group > 0 {
			rest = strings.TrimPrefix(rest, "-")
		}
		if len(rest) < length {
			break
		}
		if filled, err = hex.AppendDecode(filled, []byte(rest[:length])); err != nil {
			break
		}
		rest = rest[length:]
	}
	if len(filled) < len(id) || rest != "" {
		return [16]byte{}, fmt.Errorf("%q is not a UUID", text)
	}
	return id, nil
}
