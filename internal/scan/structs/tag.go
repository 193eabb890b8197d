package structs

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
)

// A tag is what a field's tags say, in the spelling of github.com/parquet-go/parquet-go.
type tag struct {
	name string

	optional     bool // a null gives the zero value
	allowMissing bool // so does a missing column
	list         bool // optional is meant for a slice, and not for its elements
	json         bool
	integer      bool // the column is meant to be a plain integer
	logical      logical

	element, key, value *tag // nil where there is none
}

// A logical is an option that says what a stored number means, such as decimal(2:15).
type logical struct {
	name string
	args []string
}

func (l logical) String() string {
	if len(l.args) == 0 {
		return l.name
	}
	return l.name + "(" + strings.Join(l.args, ":") + ")"
}

// arg returns argument i, or "".
func (l logical) arg(i int) string {
	if i < len(l.args) {
		return l.args[i]
	}
	return ""
}

func parseTags(tags reflect.StructTag) (tag, error) {
	t, err := parseTag(tags.Get("parquet"))
	part := func(key string) *tag {
		text, ok := tags.Lookup(key)
		if !ok {
			return nil
		}
		parsed, partErr := parseTag(text)
		err = cmp.Or(err, partErr)
		return &parsed
	}
	t.element, t.key, t.value = part("parquet-element"), part("parquet-key"), part("parquet-value")
	if _, ok := tags.Lookup("parquet"); !ok && strings.Contains(" "+string(tags), " parquet:") {
		err = fmt.Errorf("the tag %#q is malformed", tags)
	}
	return t, err
}

func parseTag(text string) (tag, error) {
	options := strings.Split(text, ",")
	t := tag{name: options[0]}
	for _, option := range options[1:] {
		name, args, _ := strings.Cut(strings.TrimSpace(option), "(")
		switch name {
		case "optional":
			t.optional = true
		case "allowmissing":
			t.allowMissing = true
		case "list":
			t.list = true
		case "json":
			t.json = true
		case "int":
			t.integer = true
		case "decimal", "date", "time", "timestamp":
			t.logical = logical{name, strings.FieldsFunc(args, func(c rune) bool { return c == ':' || c == ')' })}
		case "", "snappy", "gzip", "brotli", "lz4", "zstd", "uncompressed", "plain", "dict", "delta", "split", "id",
			"enum", "bytes", "string", "uuid", "uint", "interval", "variant", "geometry", "geography":
			// These options are for writers. A reader finds the same facts in the file.
		default:
			return t, fmt.Errorf("the tag option %q is unknown", option)
		}
	}
	return t, nil
}

// forElements returns the tag of a slice's elements. They inherit the options that cannot apply to the slice itself.
func (t tag) forElements() tag {
	element := t.element.orNone()
	element.optional = element.optional || t.optional && !t.list
	element.json, element.integer = element.json || t.json, element.integer || t.integer
	if element.logical.name == "" {
		element.logical = t.logical
	}
	return element
}

func (t *tag) orNone() tag {
	if t == nil {
		return tag{}
	}
	return *t
}
