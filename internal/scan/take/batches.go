package take

import (
	"errors"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/vector"
)

type batches = iter.Seq2[*vector.Batch, error]

var errRowsChanged = errors.New("the rows changed between counting and reading them")

// Count returns the number of rows in a sequence. It stops as soon as that is more than enough.
func Count(input batches, enough int64) (numRows int64, _ error) {
	for batch, err := range input {
		if err != nil {
			return 0, err
		}
		if numRows += int64(batch.NumRows()); numRows > enough {
			break
		}
	}
	return numRows, nil
}

// Positions returns the row indexes of the rows of a sequence that have these ascending, distinct numbers.
func Positions(input batches, numbers []int64) ([]int64, error) {
	positions := make([]int64, 0, len(numbers))
	for batch, err := range Only(input, numbers) {
		if err != nil {
			return nil, err
		}
		positions = append(positions, batch.RowIndexes()...)
	}
	return positions, nil
}

// Only yields the rows of a sequence that have these ascending, distinct numbers, and reads no further.
func Only(input batches, numbers []int64) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		if len(numbers) == 0 {
			return
		}
		var picker eval.Picker
		var mask []uint64
		left, first := numbers, int64(0)
		for batch, err := range input {
			if err != nil {
				yield(nil, err)
				return
			}
			end := first + int64(batch.NumRows())
			if n, _ := slices.BinarySearch(left, end); n > 0 {
				mask = mem.Resized(mask, kernel.Words(batch.NumRows()))
				clear(mask)
				for _, number := range left[:n] {
					kernel.Fill(mask, int(number-first), 1)
				}
				left = left[n:]
				picked, err := picker.Pick(batch, mask)
				if !yield(picked, err) || err != nil || len(left) == 0 {
					return
				}
			}
			first = end
		}
		yield(nil, errRowsChanged)
	}
}
