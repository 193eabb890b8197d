package colread

import (
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/file/format"
)

// Zero-copy reads: a batch that is one contiguous part of a PLAIN page, with no nulls, can point into the
// page. That is known only when the batch ends. So a batch starts by borrowing its first values from the
// page, and copies them as soon as anything else has to be written.

// canBorrow reports whether the next values can be used in place in the page.
func (v *values) canBorrow() bool {
	// Users get the values as a slice, which must be aligned like any other.
	return v.count == 0 && v.encoding == format.Plain && v.convert == nil &&
		(v.out.Width == 4 || v.out.Width == 8) && mem.IsAligned(v.encoded, v.out.Width)
}

func (v *values) borrowValues(n int) error {
	stored, err := v.plain.Next(n)
	if err == nil { // reserve the budget for the copy that may follow
		err = v.claims.slots.Raise(v.claims.budget, int64(len(stored)))
	}
	if err == nil {
		v.count, v.out.Values, v.inPlace = n, stored, true
	}
	return err
}

func (v *values) copyBorrowed() {
	if v.inPlace {
		borrowed := v.out.Values
		v.inPlace = false
		copy(v.extendSlots(len(borrowed)), borrowed)
	}
}
