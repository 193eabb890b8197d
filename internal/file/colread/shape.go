package colread

import (
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// The methods here derive the slots, null bitmap and list offsets of a node (the leaf or an ancestor) from
// the batch's levels. For the lists [a null] null [] [b]:
//
//	repetition  0 1 0 0 0
//	definition  3 2 0 1 3
//	slots       1 0 1 1 1    repetition <= 0
//	not null    1   0 1 1    definition >= 1, at the slots
//	elements    1 1 0 0 1    definition >= 2
//	offsets     0   2 2 2 3  elements before each slot, and in all

// findSlots counts the node's slots, and marks them for findNulls and findOffsets.
func (l *leaf) findSlots(d *column.Data, node *schema.Node) {
	if l.lists == nil {
		d.Len = l.numEntries
		return
	}
	d.Len = l.markSlots(&l.lists.slots, node)
}

// markSlots makes *dst the bitmap of the entries that start a slot of the node, and counts them. Unless all
// entries lie inside such slots, it also leaves the bitmap of those that do in lists.scratch.
func (l *leaf) markSlots(dst *[]uint64, node *schema.Node) int {
	s := l.lists
	s.rep.atMost(dst, node.Rep)
	s.scratch = s.scratch[:0]
	if node.SlotDef > 0 && !l.def.isAllMax() {
		l.def.atLeast(&s.scratch, node.SlotDef)
		for i, inside := range s.scratch {
			(*dst)[i] &= inside
		}
	} else if node.Rep == s.rep.max {
		return s.rep.len
	}
	return kernel.Count(*dst)
}

func (l *leaf) findNulls(d *column.Data, node *schema.Node) {
	if node.Def == node.SlotDef || l.def.isAllMax() {
		d.Nulls = 0
		return
	}
	l.def.atLeast(&d.Valid, node.Def)
	if l.lists != nil {
		kernel.CompactBits(d.Valid, d.Valid, l.lists.slots)
		d.Valid = d.Valid[:kernel.Words(d.Len)]
	}
	d.Nulls = d.Len - kernel.Count(d.Valid)
}

func (l *leaf) findOffsets(d *column.Data, node *schema.Node) error {
	s := l.lists
	numElements := l.markSlots(&s.elements, &node.Children[0])
	// An element that does not open its list must follow an entry inside one.
	var carry uint64
	for i, inside := range s.scratch {
		if s.elements[i]&^s.slots[i]&^(inside<<1|carry) != 0 {
			return errs.Corrupt("the levels add an element to a list that is null or empty")
		}
		carry = inside >> 63
	}
	mem.Reuse(&d.Offsets, d.Len+1)
	kernel.Ranks(d.Offsets[:d.Len], s.slots, s.elements)
	d.Offsets[d.Len] = int32(numElements)
	return nil
}

// findOtherShape returns a leaf that divides the node's slots among its lists otherwise than l does, or nil.
// The offsets come from l alone, so that leaf's values would move to other rows.
func (l *leaf) findOtherShape(others []*leaf, node *schema.Node) *leaf {
	if node.Rep == 0 || len(others) == 0 {
		return nil
	}
	for depth := range node.Rep + 1 {
		want := l.shapeAt(node, depth)
		for _, other := range others {
			if !slices.Equal(other.shapeAt(node, depth), want) {
				return other
			}
		}
	}
	return nil
}

// shapeAt returns a bit for each entry that does not continue a list within the node. Above the node's own depth, the
// bit says that the entry starts a row or an element at that depth, and at its own, that the entry is one of its slots.
func (l *leaf) shapeAt(node *schema.Node, depth uint16) []uint64 {
	s := l.lists
	if depth < node.Rep {
		s.rep.atMost(&s.elements, depth)
	} else {
		l.def.atLeast(&s.elements, node.SlotDef)
	}
	if s.rep.max == node.Rep {
		return s.elements
	}
	s.rep.atMost(&s.scratch, node.Rep)
	return s.elements[:kernel.Words(kernel.CompactBits(s.elements, s.elements, s.scratch))]
}
