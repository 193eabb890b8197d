package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

var errTooMuchPadding = errs.Limit("the null fixed-size lists of one row take over %d bytes in Arrow", splitBytes)

// fillFixedLists gives a null list its full length in null elements, as Arrow wants.
func fillFixedLists(c *converter, m *mapping, s slots) (contents, error) {
	length, numNulls := int(m.Type.(*arrow.FixedSizeListType).Len()), 0
	for i := s.start; i < s.end; i++ {
		if s.IsNull(i) {
			numNulls++
		} else if got := int(s.Offsets[i+1] - s.Offsets[i]); got != length {
			return contents{}, errs.Corrupt("a list has %d elements, but its type has the fixed size %d", got, length)
		}
	}
	elements, first := s.Children, 0
	switch {
	case numNulls > splitBytes/length/slotBytes(elements[0]):
		return contents{}, errTooMuchPadding
	case numNulls > 0:
		padded, err := padLists(s, length)
		if err != nil {
			return contents{}, err
		}
		elements = []*column.Data{padded}
	case s.size() > 0:
		first = int(s.Offsets[s.start])
	}
	children, err := c.arrays(m.parts, elements, first, first+s.size()*length)
	return contents{children: children}, err
}

// slotBytes returns about what a null slot of d takes, and at least 1.
func slotBytes(d *column.Data) int {
	size := max(1, d.Width)
	for _, child := range d.Children {
		size += slotBytes(child)
	}
	return size
}

// padLists returns the elements of the lists, with length nulls in place of each null list.
func padLists(s slots, length int) (*column.Data, error) {
	padded := column.NewLike(s.Children[0])
	for i := s.start; i < s.end; i++ {
		for j := range length {
			if s.IsNull(i) {
				padded.AppendNull()
			} else if err := padded.AppendSlot(s.Children[0], int(s.Offsets[i])+j); err != nil {
				return nil, err
			}
		}
	}
	return padded, nil
}
