package mem_test

import (
	"reflect"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
)

func TestCellsRefuseMisuse(t *testing.T) {
	type pair struct {
		N int64
		P *int64
	}
	pairs := make([]pair, 2)
	cells, owner := mem.CellsOf(reflect.ValueOf(pairs)), reflect.TypeFor[pair]()
	numbers, pointers := cells.Field(mem.FieldOf(owner, 0)), cells.Field(mem.FieldOf(owner, 1))
	if *mem.As[int64](numbers.Range(1, 2)).At(0) = 7; pairs[0].N != 0 || pairs[1].N != 7 {
		t.Errorf("got %v, want 7 in the second pair", pairs)
	}
	never := func(int) bool { return false }
	lists := mem.NewCells(reflect.TypeFor[[]int64](), 1)
	for name, misuse := range map[string]func(){
		"another type":       func() { mem.As[int64](pointers) },
		"past the end":       func() { mem.As[int64](numbers).At(2) },
		"a negative range":   func() { cells.Range(-1, 1) },
		"a long range":       func() { cells.Range(1, 3) },
		"another's field":    func() { numbers.Field(mem.FieldOf(owner, 1)) },
		"other targets":      func() { pointers.SetPointers(cells, never) },
		"scattered elements": func() { lists.SetSlices(numbers, []int32{0, 2}, never) },
		"too few elements":   func() { lists.SetSlices(mem.NewCells(reflect.TypeFor[int64](), 1), []int32{0, 2}, never) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			misuse()
		})
	}
}
