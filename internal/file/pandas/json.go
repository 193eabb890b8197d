package pandas

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The functions here split JSON into its parts without decoding or checking them. Package encoding/json
// would parse the description of every column, and add half a megabyte to each program that reads a file.

func trimSpace(text string) string { return strings.Trim(text, " \t\r\n") }

// parts yields the text of an array's elements, or of an object's keys and values in turn. It stops where the text is cut short.
func parts(container, opening string) iter.Seq[string] {
	return func(yield func(string) bool) {
		text, ok := strings.CutPrefix(trimSpace(container), opening)
		for i, start, depth := 0, 0, 0; ok && i < len(text) && depth >= 0; i++ {
			switch text[i] {
			case '"':
				i = closingQuote(text, i)
				continue
			case '[', '{':
				depth++
				continue
			case ']', '}':
				depth--
				if depth >= 0 {
					continue
				}
			case ',', ':':
				if depth > 0 {
					continue
				}
			default:
				continue
			}
			if part := trimSpace(text[start:i]); part != "" && !yield(part) {
				return
			}
			start = i + 1
		}
	}
}

// closingQuote returns the position of the quote that closes the one at start, or one past the text.
func closingQuote(text string, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

func elements(array string) iter.Seq[string] { return parts(array, "[") }

// member returns the text of the value that an object has for a key, or "".
func member(object, key string) string {
	isKey, found := true, false
	for part := range parts(object, "{") {
		if found {
			return part
		}
		isKey, found = !isKey, isKey && unquote(part) == key
	}
	return ""
}

// unquote returns the value of a string, or "" for any other text.
func unquote(quoted string) string {
	if len(quoted) < 2 || quoted[0] != '"' || closingQuote(quoted, 0) != len(quoted)-1 {
		return ""
	}
	var units []uint16 // as Python escapes a character above U+FFFF as two
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		if strings.HasPrefix(rest, `\u`) && len(rest) >= 6 {
			unit, err := strconv.ParseUint(rest[2:6], 16, 16)
			if err != nil {
				return ""
			}
			units, rest = append(units, uint16(unit)), rest[6:]
			continue
		}
		if strings.HasPrefix(rest, `\/`) {
			rest = rest[1:]
		}
		c, _, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			return ""
		}
		units, rest = utf16.AppendRune(units, c), tail
	}
	return string(utf16.Decode(units))
}
