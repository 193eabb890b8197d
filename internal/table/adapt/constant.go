package adapt

import (
	"errors"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/vector"
)

const rowIndexName = "row_index"

// constantsOf returns a node for each wanted column that is supplied, and nil for the others.
func constantsOf(r *Request, supplied map[string]any) ([]*node, error) {
	constants := make([]*node, len(r.Schema.Fields))
	for i := range constants {
		field := &r.Schema.Fields[i]
		value, isSupplied := supplied[field.Name]
		if !isSupplied {
			continue
		}
		constants[i] = &node{field: field}
		if err := constants[i].supply(value, r.RowIndexIn != "" && field.Name == r.RowIndexIn); err != nil {
			return nil, within(field.Name, err)
		}
	}
	return constants, nil
}

// supply makes n a constant. If n is the struct that holds the row index, only its other fields become constants.
func (n *node) supply(value any, holdsRowIndex bool) error {
	t := &n.field.Type
	values, isStruct := value.(map[string]any)
	if !holdsRowIndex || !isStruct || t.Kind != vector.KindStruct ||
		!slices.ContainsFunc(t.Fields, func(f vector.Field) bool { return f.Name == rowIndexName }) {
		var err error
		n.origin = fromConstant
		n.value, err = slotOf(n.field, value)
		return err
	}
	n.origin, n.children = fromChildren, make([]node, len(t.Fields))
	for i := range n.children {
		child := &n.children[i]
		child.field = &t.Fields[i]
		var err error
		switch {
		case child.field.Name != rowIndexName:
			err = child.supply(values[child.field.Name], false)
		case child.field.Type.Kind == vector.KindInt64:
			child.origin = fromRowIndex
		default:
			err = errors.New("a row index is int64, not " + child.field.Type.String())
		}
		if err != nil {
			return within(child.field.Name, err)
		}
	}
	return nil
}

// slotOf returns a column of one value.
func slotOf(field *vector.Field, value any) (*column.Data, error) {
	b, err := vector.NewBuilder(Nullable(&vector.Schema{Fields: []vector.Field{*field}}))
	if err == nil {
		err = b.Append(cutDown(value, &field.Type))
	}
	if err != nil {
		return nil, err
	}
	return batchdata.Of(b.Batch()).Columns[0], nil
}

// cutDown leaves out the fields of a struct's value that t lacks.
func cutDown(value any, t *vector.Type) any {
	all, isStruct := value.(map[string]any)
	if !isStruct {
		return value
	}
	kept := make(map[string]any, len(t.Fields))
	for i := range t.Fields {
		kept[t.Fields[i].Name] = cutDown(all[t.Fields[i].Name], &t.Fields[i].Type)
	}
	return kept
}

// repeat fills dst with the slots of src, repeated the given number of times. dst must be new or have been filled from src
// before. Its values and offsets are then still right up to their capacity, so only the bitmaps are rebuilt.
func repeat(dst, src *column.Data, times int) error {
	if src.Len > 0 && times > column.MaxElements/src.Len {
		return column.ErrTooManyElements
	}
	if len(src.Values) > 0 && times > column.MaxBytes/len(src.Values) {
		return column.ErrTooManyBytes
	}
	dst.Layout, dst.Width, dst.Bytes = src.Layout, src.Width, src.Bytes
	dst.Len, dst.Nulls = src.Len*times, src.Nulls*times
	if src.Nulls > 0 {
		dst.Valid = repeatBits(dst.Valid, src.Valid, src.Len, times)
	}
	switch src.Layout {
	case column.Bits:
		dst.Bits = repeatBits(dst.Bits, src.Bits, src.Len, times)
	case column.Fixed, column.Spans:
		if cap(dst.Values) < len(src.Values)*times {
			mem.Reuse(&dst.Values, len(src.Values)*withSlack(times))
			whole := dst.Values[:cap(dst.Values)]
			mem.RepeatPrefix(whole, copy(whole, src.Values))
		}
		dst.Values = dst.Values[:len(src.Values)*times]
		if len(src.Nanos) > 0 {
			dst.Nanos = slices.Repeat(src.Nanos, times)
		}
	case column.List:
		if cap(dst.Offsets) <= dst.Len {
			dst.Offsets = make([]int32, src.Len*withSlack(times)+1)
			for i := range len(dst.Offsets) - 1 {
				dst.Offsets[i+1] = int32(i/src.Len)*src.Offsets[src.Len] + src.Offsets[i%src.Len+1]
			}
		}
		dst.Offsets = dst.Offsets[:dst.Len+1]
	}
	for i, child := range src.Children {
		if i == len(dst.Children) {
			dst.Children = append(dst.Children, new(column.Data))
		}
		if err := repeat(dst.Children[i], child, times); err != nil {
			return err
		}
	}
	return nil
}

// releaseRepeated gives the values that repeat has made to the pool.
func releaseRepeated(d *column.Data) {
	mem.Put(&d.Values)
	d.Len = 0
	for _, child := range d.Children {
		releaseRepeated(child)
	}
}

// withSlack adds spare capacity, since the batches of a filtered scan vary in length.
func withSlack(n int) int { return n + n/4 }

func repeatBits(dst, src []uint64, n, times int) []uint64 {
	dst = mem.Resized(dst, kernel.Words(n*times))
	switch kernel.Count(src) {
	case 0:
		clear(dst)
	case n:
		kernel.Fill(dst, 0, n*times)
	default:
		for i := range times {
			kernel.AppendBits(dst, i*n, src, 0, n)
		}
	}
	return dst
}
