package mem

import (
	"reflect"
	"unsafe"
)

// Cells are a strided view of variables of one type: the elements of a slice, or one field of each. They let a
// loop fill a type that is known only at run time, without the cost of reflection for each value.
//
// They are safe because they keep their type and their number, and every
// operation panics unless it agrees with both.
type Cells struct {
	cells Strided[byte]
	typ   reflect.Type
}

// CellsOf returns the elements of a slice.
func CellsOf(slice reflect.Value) Cells {
	require(slice.Kind() == reflect.Slice)
	element := slice.Type().Elem()
	return Cells{Strided[byte]{slice.UnsafePointer(), element.Size(), slice.Len()}, element}
}

// NewCells allocates n zero values of a type.
func NewCells(t reflect.Type, n int) Cells {
	return CellsOf(reflect.MakeSlice(reflect.SliceOf(t), n, n))
}

// Len returns the number of cells.
func (c Cells) Len() int { return c.cells.n }

// Range returns the cells from start up to end, of which there must be one at least.
func (c Cells) Range(start, end int) Cells {
	require(start < end && end <= c.Len())
	c.cells.first, c.cells.n = c.cells.address(start), end-start
	return c
}

// A Field is a field of a struct type.
type Field struct {
	owner, typ reflect.Type
	offset     uintptr
}

// FieldOf returns field i of a struct type.
func FieldOf(owner reflect.Type, i int) Field {
	field := owner.Field(i)
	return Field{owner, field.Type, field.Offset}
}

// Field returns that field of each cell.
func (c Cells) Field(f Field) Cells {
	require(c.typ == f.owner)
	c.typ = f.typ
	if c.Len() > 0 {
		c.cells.first = unsafe.Add(c.cells.first, f.offset)
	}
	return c
}

// Elements returns the elements of cell i, which is an array.
func (c Cells) Elements(i int) Cells {
	require(c.typ.Kind() == reflect.Array)
	element := c.typ.Elem()
	return Cells{Strided[byte]{c.cells.address(i), element.Size(), c.typ.Len()}, element}
}

// Value returns cell i, which can be set.
func (c Cells) Value(i int) reflect.Value { return reflect.NewAt(c.typ, c.cells.address(i)).Elem() }

// SetPointers points cell i at cell i of targets, or sets it to nil if isNil(i).
func (c Cells) SetPointers(targets Cells, isNil func(i int) bool) {
	require(c.typ.Kind() == reflect.Pointer && c.typ.Elem() == targets.typ)
	pointers := Strided[unsafe.Pointer](c.cells)
	for i := range c.Len() {
		var target unsafe.Pointer
		if !isNil(i) {
			target = targets.cells.address(i)
		}
		*pointers.At(i) = target
	}
}

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// zeroBase is where empty slices point, so that they keep no memory alive.
var zeroBase struct{}

// SetSlices cuts elements into a slice for each cell, or sets nil where isNil says so.
// Cell i gets those from bounds[i] up to bounds[i+1], counted from bounds[0], and no spare capacity.
func (c Cells) SetSlices(elements Cells, bounds []int32, isNil func(i int) bool) {
	require(c.typ.Kind() == reflect.Slice && c.typ.Elem() == elements.typ && elements.cells.stride == elements.typ.Size())
	headers := Strided[sliceHeader](c.cells)
	for i := range c.Len() {
		var header sliceHeader
		switch start, end := int(bounds[i]-bounds[0]), int(bounds[i+1]-bounds[0]); {
		case start != end:
			header = sliceHeader{elements.Range(start, end).cells.first, end - start, end - start}
		case !isNil(i):
			header.data = unsafe.Pointer(&zeroBase)
		}
		*headers.At(i) = header
	}
}

// Strided are [Cells] whose type the compiler knows.
type Strided[T any] struct {
	first  unsafe.Pointer
	stride uintptr
	n      int
}

// As views cells as values of T, for which CanView must hold.
func As[T any](c Cells) Strided[T] {
	require(CanView[T](c.typ))
	return Strided[T](c.cells)
}

// CanView reports whether t and T have the same underlying type.
func CanView[T any](t reflect.Type) bool {
	view := reflect.TypeFor[T]()
	return t == view || t.Kind() == view.Kind() && t.ConvertibleTo(view) && view.ConvertibleTo(t)
}

// At returns the address of cell i.
func (s Strided[T]) At(i int) *T { return (*T)(s.address(i)) }

func (s Strided[T]) address(i int) unsafe.Pointer {
	require(uint(i) < uint(s.n))
	return unsafe.Add(s.first, uintptr(i)*s.stride)
}

func require(ok bool) {
	if !ok {
		panic("mem: cells are used as another type, or out of range")
	}
}
