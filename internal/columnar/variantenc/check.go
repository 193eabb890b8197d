package variantenc

import (
	"bytes"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
)

const (
	// MaxDepth bounds the nesting of objects and arrays, and so all recursion over them.
	MaxDepth = 1000
	// MaxDigits bounds a decimal's precision and scale.
	MaxDigits = 38
)

// Check checks a whole variant.
func Check(metadata, value []byte) (err error) {
	var c Checker
	if c.Names, err = ParseNames(metadata); err != nil {
		return err
	}
	return c.Check(value, 0)
}

// A Checker checks values against one dictionary. It does not check UTF-8.
type Checker struct {
	Names Names
	// Unsorted is set once an object has its fields out of order, which is no error: DuckDB writes them so.
	Unsorted bool

	sorted [][]byte
}

// CheckDepth refuses a container that is nested in depth others, if that exceeds MaxDepth.
func CheckDepth(depth int) error {
	if depth >= MaxDepth {
		return errs.Limit("a variant is nested past the limit of %d", MaxDepth)
	}
	return nil
}

// Check checks a value that lies within depth containers.
func (c *Checker) Check(v Value, depth int) error {
	_, err := c.check(v, int64(len(v)), depth)
	return err
}

// check validates the value at the start of v, which may take at most maxSize bytes, and returns its size.
func (c *Checker) check(v Value, maxSize int64, depth int) (int64, error) {
	if len(v) == 0 {
		return 0, errs.Corrupt("a variant value has no bytes")
	}
	t := v.Type()
	if t > UUID && t < Object {
		return 0, errs.Unsupported("a variant value has the unsupported type %d", t)
	}
	size := v.size()
	switch {
	case size > min(maxSize, int64(len(v))):
		return 0, errs.Corrupt("a variant value of %d bytes or more has room for %d", size, min(maxSize, int64(len(v))))
	case t >= Decimal4 && t <= Decimal16 && v[1] > MaxDigits:
		return 0, errs.Corrupt("a variant decimal has the scale %d", v[1])
	case t == Object || t == Array:
		return size, c.checkParts(v[:size], depth)
	default:
		return size, nil
	}
}

// checkParts also checks that the parts together fit in their container. Overlapping parts could otherwise
// make a tiny value expand to a huge one.
func (c *Checker) checkParts(v Value, depth int) error {
	if err := CheckDepth(depth); err != nil {
		return err
	}
	parts := v.Container()
	maxSize := int64(len(parts.parts))
	for i := range parts.count {
		if offset := parts.offsets.at(i); offset >= int64(len(parts.parts)) {
			return errs.Corrupt("a part of a variant starts at byte %d of %d", offset, len(parts.parts))
		}
		size, err := c.check(parts.At(i), maxSize, depth+1)
		if err != nil {
			return err
		}
		maxSize -= size
	}
	if v.Type() == Array {
		return nil
	}
	return c.checkNames(&parts)
}

func (c *Checker) checkNames(fields *Container) error {
	c.sorted = c.sorted[:0]
	ascends := true
	for i := range fields.count {
		if id := fields.ids.at(i); id >= int64(c.Names.count) {
			return errs.Corrupt("a variant object uses name %d, but its metadata has %d", id, c.Names.count)
		}
		c.sorted = append(c.sorted, c.Names.At(fields.ID(i)))
		ascends = ascends && (i == 0 || bytes.Compare(c.sorted[i-1], c.sorted[i]) < 0)
	}
	if ascends {
		return nil
	}
	c.Unsorted = true
	slices.SortFunc(c.sorted, bytes.Compare)
	for i, name := range c.sorted[1:] {
		if bytes.Equal(name, c.sorted[i]) {
			return errs.Corrupt("a variant object has two fields named %.60q", name)
		}
	}
	return nil
}
