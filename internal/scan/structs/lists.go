package structs

import (
	"errors"
	"fmt"
	"reflect"
	"sort"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A repeated is the elements of a list, or the keys or the values of a map.
type repeated struct {
	*part
	child int
}

func bindRepeated(parent *site, child int, goType reflect.Type, suffix string, t tag) (repeated, error) {
	s := *parent
	s.goType, s.goName, s.tag, s.column = goType, s.goName+suffix, t, &s.column.Fields[child].Type
	p, err := bindPart(&s)
	return repeated{p, child}, err
}

// read allocates and fills the elements of n lists or maps of src, back to back.
func (r repeated) read(src *column.Data, from, n int) (mem.Cells, *fault) {
	start, ends := int(src.Offsets[from]), src.Offsets[from+1:][:n]
	cells := mem.NewCells(r.site.goType, int(src.Offsets[from+n])-start)
	f := r.fill(cells, src.Children[r.child], &noParent, start)
	if f != nil {
		f.slot = from + sort.Search(n, func(i int) bool { return int(ends[i]) > f.slot })
	}
	return cells, f
}

func bindList(s *site) (filler, error) {
	if kind := s.goType.Kind(); kind != reflect.Slice && kind != reflect.Array {
		return nil, nil
	}
	elements, err := bindRepeated(s, 0, s.goType.Elem(), "[]", s.tag.forElements())
	if err != nil {
		return nil, err
	}
	if s.goType.Kind() == reflect.Array {
		return arrayFiller(s, elements), nil
	}
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		all, f := elements.read(src, from, dst.Len())
		if f == nil {
			dst.SetSlices(all, src.Offsets[from:], func(i int) bool { return src.IsNull(from + i) })
		}
		return f
	}, nil
}

// arrayFiller fills the elements of each array in place.
func arrayFiller(s *site, elements repeated) filler {
	length := s.goType.Len()
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		for i := range dst.Len() {
			slot := from + i
			start, end := int(src.Offsets[slot]), int(src.Offsets[slot+1])
			switch {
			case src.IsNull(slot):
				dst.Value(i).SetZero()
			case end-start != length:
				return s.fault(src, slot, fmt.Errorf("its length is %d", end-start))
			default:
				if f := elements.fill(dst.Elements(i), src.Children[elements.child], &noParent, start); f != nil {
					f.slot = slot
					return f
				}
			}
		}
		return nil
	}
}

var errKey = errors.New("a key is of a type that Go cannot compare")

func bindMap(s *site) (filler, error) {
	if s.goType.Kind() != reflect.Map {
		return nil, nil
	}
	ofKeys := *s
	ofKeys.used = new([]string) // a path leads to a map's values, and keys are read whole
	keys, err := bindRepeated(&ofKeys, 0, s.goType.Key(), "[key]", s.tag.key.orNone())
	if err != nil {
		return nil, err
	}
	values, err := bindRepeated(s, 1, s.goType.Elem(), "[]", s.tag.value.orNone())
	if err != nil {
		return nil, err
	}
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		allKeys, f := keys.read(src, from, dst.Len())
		if f != nil {
			return f
		}
		allValues, f := values.read(src, from, dst.Len())
		if f != nil {
			return f
		}
		first := src.Offsets[from]
		fillMaps := reflectFiller(s, func(m reflect.Value, _ *column.Data, slot int) error {
			start, end := int(src.Offsets[slot]-first), int(src.Offsets[slot+1]-first)
			m.Set(reflect.MakeMapWithSize(s.goType, end-start))
			for i := start; i < end; i++ {
				key := allKeys.Value(i)
				if !key.Comparable() {
					return errKey
				}
				m.SetMapIndex(key, allValues.Value(i)) // of equal keys the last wins, as Parquet specifies
			}
			return nil
		})
		return fillMaps(dst, src, from)
	}, nil
}
