package variant

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// A Path leads from a value to a part of it. The zero Path leads to the value itself.
type Path struct{ steps []step }

type step struct {
	name  string
	index int // -1 for a field
}

// maxIndexDigits keeps an index within an int32.
const maxIndexDigits = 9

// cutStep reads .name, ['name'], ["name"] or [index] at the start of text.
func cutStep(text string) (_ step, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(text, "."); ok {
		end := strings.IndexAny(rest, ".[]* \t\n\f\r")
		if end < 0 {
			end = len(rest)
		}
		return step{name: rest[:end], index: -1}, rest[end:], end > 0
	}
	if rest, ok = strings.CutPrefix(text, "["); !ok {
		return step{}, "", false
	}
	s := step{index: -1}
	if strings.HasPrefix(rest, "'") || strings.HasPrefix(rest, `"`) {
		s.name, rest, ok = strings.Cut(rest[1:], rest[:1])
	} else {
		var digits string
		digits, rest = scalar.CutDigits(rest)
		s.index, _ = strconv.Atoi(digits)
		ok = digits != "" && len(digits) <= maxIndexDigits
	}
	rest, closed := strings.CutPrefix(rest, "]")
	return s, rest, ok && closed
}

// ParsePath reads a path as Spark's variant_get takes it: $.items[0]['unit price'].
// The opening "$." may be left out. A quoted name has no escapes.
func ParsePath(text string) (Path, error) {
	rest, rooted := strings.CutPrefix(strings.TrimSpace(text), "$")
	if !rooted && !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var p Path
	for rest != "" {
		next, after, ok := cutStep(rest)
		if !ok {
			return Path{}, fmt.Errorf("the variant path %q needs .name, ['name'] or [index] at %q", text, rest)
		}
		p.steps, rest = append(p.steps, next), after
	}
	return p, nil
}

// Get returns the part of v that the path leads to.
func (v Value) Get(p Path) (_ Value, ok bool) {
	for _, s := range p.steps {
		if s.index < 0 {
			v, ok = v.Field(s.name)
		} else {
			v, ok = v.Index(s.index)
		}
		if !ok {
			return Value{}, false
		}
	}
	return v, true
}
