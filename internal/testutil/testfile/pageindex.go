package testfile

import (
	"bytes"
	"slices"
)

// The values of BoundaryOrder.
const (
	unordered int32 = iota
	ascending
	descending
)

// writePageIndexes writes all column indexes and then all offset indexes, as the common writers do.
func (w *writer) writePageIndexes() {
	var indexed []*chunk
	var offsetIndexes []Struct
	for _, c := range w.chunks {
		if !c.PageIndex || len(c.locations) == 0 {
			continue
		}
		columnIndex, offsetIndex := c.columnIndex(), Struct{1: c.locations}
		if w.opts.BendIndex != nil {
			w.opts.BendIndex(c.name(), c.rowGroup, columnIndex, offsetIndex)
		}
		if columnIndex != nil {
			c.footer[6], c.footer[7] = w.write(w.seal(c, ColumnIndexModule, 0, columnIndex.Encode()))
		}
		indexed, offsetIndexes = append(indexed, c), append(offsetIndexes, offsetIndex)
	}
	for i, c := range indexed {
		c.footer[4], c.footer[5] = w.write(w.seal(c, OffsetIndexModule, 0, offsetIndexes[i].Encode()))
	}
}

// columnIndex returns nil if a page has values but no bounds: all are NaN, or the type has no order.
func (c *chunk) columnIndex() Struct {
	var nullPages, mins, maxes, nulls, nans List
	var bounded []summary
	for _, page := range c.summaries {
		if page.hasBounds {
			bounded = append(bounded, page)
		} else if page.nulls < page.numValues {
			return nil
		}
		nullPages = append(nullPages, !page.hasBounds)
		mins, maxes = append(mins, bytes.Clone(page.min)), append(maxes, bytes.Clone(page.max))
		nulls, nans = append(nulls, page.nulls), append(nans, page.nans)
	}
	index := Struct{1: nullPages, 2: mins, 3: maxes, 4: c.boundaryOrder(bounded), 5: nulls}
	if c.isFloat() {
		index[8] = nans
	}
	return index
}

func (s *storage) boundaryOrder(pages []summary) int32 {
	sorted := func(direction int) bool {
		return slices.IsSortedFunc(pages, func(a, b summary) int { return direction * s.compare(a.min, b.min) }) &&
			slices.IsSortedFunc(pages, func(a, b summary) int { return direction * s.compare(a.max, b.max) })
	}
	switch {
	case sorted(1):
		return ascending
	case sorted(-1):
		return descending
	default:
		return unordered
	}
}
