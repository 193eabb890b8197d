package colread

import (
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// rebasing wraps c so that it also rebases a leaf's values from the legacy calendar, if they need it.
func (c converter) rebasing(leaf *schema.Node) converter {
	if leaf.Calendar == nil {
		return c
	}
	return func(dst, src []byte, n int) error {
		if err := c.apply(dst, src, n); err != nil {
			return err
		}
		if leaf.Field.Type.Kind == vector.KindDate {
			return leaf.Calendar.Dates(mem.Cast[int32](dst))
		}
		return leaf.Calendar.Timestamps(mem.Cast[int64](dst))
	}
}

func rebaseBounds[T int32 | int64](leaf *schema.Node, least, most *column.Data) {
	lows, highs := mem.Cast[T](least.Values), mem.Cast[T](most.Values)
	for i := range lows {
		low, high := leaf.Calendar.Bounds(int64(lows[i]), int64(highs[i]))
		lows[i], highs[i] = T(low), T(high)
	}
}
