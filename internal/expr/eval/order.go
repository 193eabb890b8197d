package eval

import (
	"cmp"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// An Order compares the values of one type as filters do. The type must have an order.
type Order struct {
	domain      domain
	left, right [maxDecimalWidth]byte // scratch space
}

// OrderOf returns the order of a field's values, for one goroutine.
func OrderOf(field *vector.Field) *Order { return &Order{domain: domainOf(field)} }

// Compare orders slot i of a and slot j of b.
func (o *Order) Compare(a *column.Data, i int, b *column.Data, j int) int {
	d := o.domain
	if d.hasTextKeys() {
		return cmp.Compare(d.textKey(o.left[:], a.Slot(i)), d.textKey(o.right[:], b.Slot(j)))
	}
	return cmp.Compare(d.keyAt(a, i), d.keyAt(b, j))
}

// IsNaN reports whether slot i is a NaN.
func (o *Order) IsNaN(values *column.Data, i int) bool {
	return o.domain.class == float && o.domain.keyAt(values, i) == o.domain.nanKey()
}

// Extremes finds the slots of the least and the greatest of some values, none
// of them null. It leaves out the NaNs, and gives -1 if no other value is left.
func (o *Order) Extremes(values *column.Data) (least, most, numNaNs int) {
	least, most = -1, -1
	if o.domain.hasTextKeys() {
		for i := range values.Len {
			if least < 0 || o.Compare(values, i, values, least) < 0 {
				least = i
			}
			if most < 0 || o.Compare(values, i, values, most) > 0 {
				most = i
			}
		}
		return least, most, 0
	}
	var low, high int64
	for i := 0; i < values.Len && o.domain.class != unordered; i++ {
		switch key := o.domain.keyAt(values, i); {
		case o.domain.class == float && key == o.domain.nanKey():
			numNaNs++
		case least < 0:
			least, most, low, high = i, i, key, key
		case key < low:
			least, low = i, key
		case key > high:
			most, high = i, key
		}
	}
	return least, most, numNaNs
}
