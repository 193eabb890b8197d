package eval

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// A scope is what a compound test is evaluated for: rows or, within a lambda, the elements of their lists.
type scope struct {
	*workspace
	n     int
	depth int // of lambdas

	// For rows.
	columns  Columns
	selected []uint64

	// For elements.
	variable view
	outer    *scope
	owners   []int32 // the item of outer that each belongs to; nil if the lambda captures nothing
}

// A view gives each item of a scope a slot of some data, without copying the values.
type view struct {
	data  *column.Data
	slots []int32 // nil if item i has slot i
}

// absent is the slot of an item that has no value.
const absent = -1

// at returns the slot of an item, or absent if it is null.
func (v view) at(item int) int {
	if v.slots != nil {
		item = int(v.slots[item])
	}
	if item == absent || v.data.IsNull(item) {
		return absent
	}
	return item
}

// input loads a column for a scope of rows.
func (s *scope) input(input int) (view, error) {
	data, loaded, err := s.columns.Load(input, s.selected)
	if err != nil || loaded == nil {
		return view{data: data}, err
	}
	slots, next := s.newSlots(s.n), int32(0)
	for i := range slots {
		slots[i] = absent
		if column.Bit(loaded, i) {
			slots[i], next = next, next+1
		}
	}
	return view{data, slots}, nil
}

// inherited turns a view of the outer scope into one of s.
func (s *scope) inherited(outer view) view {
	if outer.slots == nil {
		return view{outer.data, s.owners}
	}
	slots := s.newSlots(s.n)
	for i, owner := range s.owners {
		slots[i] = outer.slots[owner]
	}
	return view{outer.data, slots}
}

// gather turns a result for each slot of a view's data into one for each item.
func (s *scope) gather(bySlot []uint64, v view, ifAbsent bool) []uint64 {
	if v.slots == nil {
		return bySlot[:kernel.Words(s.n)]
	}
	byItem := s.newBits(s.n)
	for i, slot := range v.slots {
		if slot == absent && ifAbsent || slot != absent && column.Bit(bySlot, int(slot)) {
			setBit(byItem, i)
		}
	}
	return byItem
}

func setBit(bitmap []uint64, i int) { bitmap[i>>6] |= 1 << (i & 63) }

// firstSet returns the first set bit in [from, to), or absent.
func firstSet(bitmap []uint64, from, to int32) int32 {
	for ; from < to; from = from&^63 + 64 {
		if word := bitmap[from>>6] >> (from & 63); word != 0 {
			if from += int32(bits.TrailingZeros64(word)); from < to {
				return from
			}
			break
		}
	}
	return absent
}

// A workspace is one evaluator's scratch space for compound tests.
type workspace struct {
	bitmaps    stack[[]uint64]
	slots      stack[[]int32]
	sizes      stack[column.Data]
	scopes     stack[scope]
	variants   [numVariantKinds]variantColumn
	evaluators map[*Program]*valueEvaluator
}

// A stack hands out values that keep their memory from earlier uses.
type stack[T any] struct {
	values []*T
	used   int
}

func (s *stack[T]) push() *T {
	if s.used == len(s.values) {
		s.values = append(s.values, new(T))
	}
	s.used++
	return s.values[s.used-1]
}

// A mark is how much of a workspace is in use.
type mark struct{ bitmaps, slots, sizes, scopes int }

func (w *workspace) mark() mark {
	return mark{w.bitmaps.used, w.slots.used, w.sizes.used, w.scopes.used}
}

// release frees what was taken since the mark.
func (w *workspace) release(m mark) {
	w.bitmaps.used, w.slots.used, w.sizes.used, w.scopes.used = m.bitmaps, m.slots, m.sizes, m.scopes
}

func (w *workspace) newBits(n int) []uint64 {
	bitmap := w.bitmaps.push()
	*bitmap = mem.Resized(*bitmap, kernel.Words(n))
	clear(*bitmap)
	return *bitmap
}

// newSlots never returns nil, which would make a view the identity.
func (w *workspace) newSlots(n int) []int32 {
	slots := w.slots.push()
	*slots = mem.Resized(*slots, n+1)
	return (*slots)[:n]
}

func (w *workspace) newScope(s scope) *scope {
	kept := w.scopes.push()
	*kept, kept.workspace = s, w
	return kept
}

// A valueEvaluator runs a program of one input.
type valueEvaluator struct {
	*Evaluator
	input inputs
}

// match returns the slots of d that pass a program of one input.
func (w *workspace) match(p *Program, d *column.Data) ([]uint64, error) {
	e := w.evaluators[p]
	if e == nil {
		e = &valueEvaluator{p.NewEvaluator(), make(inputs, 1)}
		w.evaluators[p] = e
	}
	passing := w.newBits(d.Len)
	if d.Len == 0 {
		return passing, nil
	}
	kernel.Fill(passing, 0, d.Len)
	e.input[0].data = d
	return passing, e.Select(passing, &e.input)
}
