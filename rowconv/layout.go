package rowconv

import (
	"fmt"
	"math"
	"time"

	"github.com/parqvec/parqvec/vector"
)

const (
	wordSize = 8

	// maxRowSize is Spark's limit, or a quarter of a 32-bit machine's addresses.
	maxRowSize = min(math.MaxInt32, math.MaxInt/2) &^ (wordSize - 1)
)

// A form is a way in which a vector's values become a row's.
type form uint8

const (
	formPlain form = iota // the vector's bytes, extended with zeros
	formBool
	formMillis // a timestamp, as microseconds
	formHalf   // a float16, as a float32

	// The slots of the rest point to a variable part.
	formString
	formFixed   // bytes of one length
	formDecimal // the shortest big-endian two's complement
	formList
	formMap
	formStruct
	formVariant // the value's size in 32 bits, the value, the metadata
)

// A layout says how the values of a field lie in a row.
type layout struct {
	field    *vector.Field
	form     form
	width    int // of a slot in an array
	size     int // of a value in a vector
	reserved int // for a wide decimal in a row or struct, whatever its value
	children []layout
}

func newLayouts(fields []vector.Field) ([]layout, error) {
	layouts := make([]layout, len(fields))
	for i := range fields {
		if err := layouts[i].init(&fields[i]); err != nil {
			return nil, layouts[i].withName(err)
		}
	}
	return layouts, nil
}

func (l *layout) init(field *vector.Field) (err error) {
	t := &field.Type
	*l = layout{field: field, width: wordSize, size: t.Width()}
	switch kind := t.Kind; {
	case kind == vector.KindBool:
		l.form, l.width = formBool, 1
	case kind == vector.KindUint8, kind == vector.KindUint16, kind == vector.KindUint32:
		l.width = 2 * l.size
	case kind == vector.KindFloat16:
		l.form, l.width = formHalf, 4
	case kind == vector.KindTimestamp && t.Unit == time.Millisecond:
		l.form = formMillis
	case kind == vector.KindUint64, kind == vector.KindDecimal && t.Precision > maxShortDigits && t.Precision <= maxDigits:
		l.form, l.reserved = formDecimal, max(l.size, 16)
	case kind == vector.KindString, kind == vector.KindBinary:
		l.form = formString
	case kind == vector.KindFixedBinary && l.size > 0, kind == vector.KindUUID, kind == vector.KindInterval:
		l.form = formFixed
	case kind == vector.KindList && len(t.Fields) == 1:
		l.form = formList
	case kind == vector.KindMap && len(t.Fields) == 2:
		l.form = formMap
	case kind == vector.KindStruct:
		l.form = formStruct
	case kind == vector.KindVariant:
		l.form = formVariant
	case l.size > 0 && l.size <= wordSize:
		l.width = l.size
	default:
		return fmt.Errorf("%v is not a valid type", t)
	}
	l.children, err = newLayouts(t.Fields)
	return err
}

func (l *layout) isVariable() bool { return l.form >= formString }

// withName puts the field's name before err, so that the names of nested fields form a path.
func (l *layout) withName(err error) error { return fmt.Errorf("%q: %w", l.field.Name, err) }

// inColumn completes an error that [layout.withName] began.
func inColumn(err error) error { return fmt.Errorf("column %w", err) }

func padded[T int | int64 | uint](size T) T { return (size + wordSize - 1) &^ (wordSize - 1) }

func bitmapSize[T int | int64](n T) T { return (n + 63) >> 6 * wordSize }

// structHeadSize and arrayHeadSize give the bytes before the variable parts.
func structHeadSize(numFields int) int { return bitmapSize(numFields) + numFields*wordSize }

func arrayHeadSize[T int | int64](n, width T) T { return wordSize + bitmapSize(n) + padded(n*width) }

func pointer(offset, size int) uint64 { return uint64(offset)<<32 | uint64(size) }
