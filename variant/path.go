package variant

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A Path leads from a value to a part of it. The zero Path leads to the value itself.
type Path struct{ steps []step }

type step struct {
	name  string
	index int // -1 for a field
}

var stepSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.([^.[\]*\s]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d{1,9})\])`)
})

// ParsePath reads a path as Spark's variant_get takes it: $.items[0]['unit price'].
// The opening "$." may be left out. A quoted name has no escapes.
func ParsePath(text string) (Path, error) {
	rest, rooted := strings.CutPrefix(strings.TrimSpace(text), "$")
	if !rooted && !strings.HasPrefix(rest, "[") {
		rest = "." + rest
	}
	var p Path
	for rest != "" {
		match := stepSyntax().FindStringSubmatch(rest)
		if match == nil {
			return Path{}, fmt.Errorf("the variant path %q needs .name, ['name'] or [index] at %q", text, rest)
		}
		next := step{name: match[1] + match[2] + match[3], index: -1}
		if index, err := strconv.Atoi(match[4]); err == nil {
			next.index = index
		}
		p.steps, rest = append(p.steps, next), rest[len(match[0]):]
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
