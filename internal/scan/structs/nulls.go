package structs

import (
	"errors"
	"reflect"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// bindNullable binds the types that wrap another to give it a null: pointers and sql.Null.
func bindNullable(s *site) (filler, error) {
	inner, wrap := *s, pointerFiller
	switch t := s.goType; {
	case t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer:
		inner.goType = t.Elem()
	case isSQLNull(t):
		inner.goType, wrap = t.Field(0).Type, sqlNullFiller
	default:
		return nil, nil
	}
	fill, err := bind(&inner)
	if err != nil {
		return nil, err
	}
	return wrap(s.goType, fill), nil
}

// pointerFiller fills pointers of type t, whose targets share one allocation.
func pointerFiller(t reflect.Type, fillTargets filler) filler {
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		targets := mem.NewCells(t.Elem(), dst.Len())
		dst.SetPointers(targets, func(i int) bool { return src.IsNull(from + i) })
		return fillTargets(targets, src, from)
	}
}

// isSQLNull recognises sql.Null[T], sql.NullString and the like by their fields, since Null[T] has a type for every T.
func isSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

func sqlNullFiller(t reflect.Type, fillValues filler) filler {
	value, valid := mem.FieldOf(t, 0), mem.FieldOf(t, 1)
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		flags := mem.As[bool](dst.Field(valid))
		for i := range dst.Len() {
			*flags.At(i) = !src.IsNull(from + i)
		}
		return fillValues(dst.Field(value), src, from)
	}
}

// A part is a field of a struct, or the elements, keys or values of a list or a map.
type part struct {
	site      *site
	unchecked filler
	takesNull bool
	scansNull bool // its Scan method decides what a null is
}

func bindPart(s *site) (*part, error) {
	fill, err := bind(s)
	p := &part{site: s, unchecked: fill, takesNull: s.tag.optional || isSQLNull(s.goType)}
	switch s.goType.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface:
		p.takesNull = true
	}
	p.scansNull = !p.takesNull && isScanner(s.goType)
	return p, err
}

var errNull = errors.New(`use a pointer or sql.Null, or the tag option "optional" for the zero value`)

// noParent stands for the parent of slots that are all present.
var noParent column.Data

// fill is like a filler, but a null is an error unless the variable can hold it. The fields of a null
// struct are null too; those nulls are ignored here, as the parent handles them.
func (p *part) fill(dst mem.Cells, src, parent *column.Data, from int) *fault {
	if p.scansNull && src.Nulls > parent.Nulls {
		if f := p.unchecked(dst, src, from); f != nil {
			return f
		}
		return scanNulls(p.site, dst, src, parent, from)
	}
	if !p.takesNull && src.Nulls > parent.Nulls {
		for slot := from; slot < from+dst.Len(); slot++ {
			if src.IsNull(slot) && !parent.IsNull(slot) {
				return p.site.fault(src, slot, errNull)
			}
		}
	}
	return p.unchecked(dst, src, from)
}
