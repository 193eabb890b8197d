package vector

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A Vector is a read-only view of one column of a [Batch], or of a part of a
// nested one. It is small, so pass it by value.
type Vector struct {
	field      *Field
	data       *column.Data
	batch      *Batch
	generation uint64 // of batch, when the vector was taken from it
}

// Name returns the name of the column or field.
func (v Vector) Name() string { return v.field.Name }

// Type returns the logical type.
func (v Vector) Type() Type { return v.field.Type }

// Len returns the number of slots.
func (v Vector) Len() int { return v.storage().Len }

// NullCount returns the number of null slots.
func (v Vector) NullCount() int { return v.storage().Nulls }

// IsNull reports whether slot i is null.
func (v Vector) IsNull(i int) bool { return v.storage().IsNull(i) }

// Validity returns the null bitmap, with a set bit for each slot that is not null. It is nil if no slot is null.
func (v Vector) Validity() Bitmap {
	if v.storage().Nulls == 0 {
		return nil
	}
	return slices.Clip(v.data.Valid)
}

// Element lists the Go types that [Values] can give.
type Element interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		Float16 | float32 | float64 | Int128 | Int256 | Interval
}

// Values lends the slots of a vector of numbers, dates, times, durations or intervals.
// T must be the one that the package's table gives: nothing is converted.
func Values[T Element](v Vector) ([]T, error) {
	if want := elementOf[T](); v.isExpired() || v.field.Type.element() != want || v.data.Indexed {
		return nil, v.accessorError(valuesAccessor(want))
	}
	return slices.Clip(mem.Cast[T](v.data.Values)), nil
}

// Nanos lends the nanoseconds, from -999 to 999, to add to the microseconds in each
// slot of a timestamp vector whose type HasNanos. It may be nil if all are zero, and
// is nil for any other vector. For a kept dictionary, its values have them.
func (v Vector) Nanos() []int16 {
	if len(v.storage().Nanos) == 0 || !v.field.Type.HasNanos {
		return nil
	}
	return slices.Clip(v.data.Nanos)
}

// Bools lends the slots of a boolean vector.
func (v Vector) Bools() (Bitmap, error) {
	if v.isExpired() || v.field.Type.Kind != KindBool {
		return nil, v.accessorError("Bools")
	}
	return slices.Clip(v.data.Bits), nil
}

// Strings lends the slots of a string or binary vector.
func (v Vector) Strings() (Strings, error) {
	if v.isExpired() || v.data.Layout != column.Spans || v.data.Indexed {
		return Strings{}, v.accessorError("Strings")
	}
	return Strings{v.data.Spans(), v.data.Bytes}, nil
}

// Fixed lends the slots of a fixed binary or UUID vector.
func (v Vector) Fixed() (Fixed, error) {
	if kind := v.field.Type.Kind; v.isExpired() || kind != KindFixedBinary && kind != KindUUID || v.data.Indexed {
		return Fixed{}, v.accessorError("Fixed")
	}
	return Fixed{v.data.Width, slices.Clip(v.data.Values)}, nil
}

// Variants lends the slots of a variant vector.
func (v Vector) Variants() (Variants, error) {
	if v.isExpired() || v.field.Type.Kind != KindVariant {
		return Variants{}, v.accessorError("Variants")
	}
	return Variants{v.data}, nil
}

// List lends the parts of a list vector. List i is the elements from
// offsets[i] up to offsets[i+1].
func (v Vector) List() (offsets []int32, elements Vector, err error) {
	if v.isExpired() || v.field.Type.Kind != KindList {
		return nil, Vector{}, v.accessorError("List")
	}
	return slices.Clip(v.data.Offsets), v.child(0), nil
}

// Map lends the parts of a map vector. Map i is the keys and values from
// offsets[i] up to offsets[i+1], in the order of the file.
func (v Vector) Map() (offsets []int32, keys, values Vector, err error) {
	if v.isExpired() || v.field.Type.Kind != KindMap {
		return nil, Vector{}, Vector{}, v.accessorError("Map")
	}
	return slices.Clip(v.data.Offsets), v.child(0), v.child(1), nil
}

// Field lends field i of a struct vector. It has as many slots as the struct.
func (v Vector) Field(i int) (Vector, error) {
	if v.isExpired() || v.field.Type.Kind != KindStruct {
		return Vector{}, v.accessorError("Field")
	}
	if i < 0 || i >= len(v.data.Children) {
		return Vector{}, fmt.Errorf("column %q is %v, which has no field %d", v.field.Name, v.field.Type, i)
	}
	return v.child(i), nil
}

// IsDictionary reports whether the vector holds indices into a dictionary. Only
// a scan that keeps dictionaries gives such vectors, and it may give others too.
func (v Vector) IsDictionary() bool { return v.storage().Indexed }

// Dictionary lends the parts of a vector for which IsDictionary is true. Slot
// i, unless it is null, is slot indices[i] of values.
func (v Vector) Dictionary() (indices []uint32, values Vector, err error) {
	if v.isExpired() || !v.data.Indexed {
		return nil, Vector{}, v.accessorError("Dictionary")
	}
	return slices.Clip(v.data.Indices()), Vector{v.field, v.data.Dictionary, v.batch, v.generation}, nil
}

func (v Vector) child(i int) Vector {
	return Vector{&v.field.Type.Fields[i], v.data.Children[i], v.batch, v.generation}
}

// accessorError explains why the accessor named used does not apply to v.
func (v Vector) accessorError(used string) error {
	if v.isExpired() {
		return ErrExpired
	}
	form := v.field.Type.String()
	if v.data.Indexed {
		form = "a dictionary of " + form
	}
	return fmt.Errorf("column %q is %s: read it with %s, not %s", v.field.Name, form, v.accessor(), used)
}

func (v Vector) accessor() string {
	if v.data.Indexed {
		return "Dictionary"
	}
	switch v.field.Type.Kind {
	case KindBool:
		return "Bools"
	case KindString, KindBinary:
		return "Strings"
	case KindFixedBinary, KindUUID:
		return "Fixed"
	case KindList:
		return "List"
	case KindMap:
		return "Map"
	case KindStruct:
		return "Field"
	case KindVariant:
		return "Variants"
	case KindInt8, KindInt16, KindInt32, KindInt64, KindUint8, KindUint16, KindUint32, KindUint64,
		KindFloat16, KindFloat32, KindFloat64, KindDecimal,
		KindDate, KindTime, KindTimestamp, KindDuration, KindInterval:
		return valuesAccessor(v.field.Type.element())
	default:
		return "Value"
	}
}

func valuesAccessor(e element) string { return "Values[" + elements[e].name + "]" }
