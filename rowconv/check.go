package rowconv

import (
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// The checks require each variable part to be exactly where a writer puts it: at the
// next free byte. So no two parts overlap, and no byte is visited twice.

func checkRow(fields []layout, b []byte) error {
	if len(b) > maxRowSize {
		return errs.Corrupt("an UnsafeRow of %d bytes is over the limit of %d", len(b), maxRowSize)
	}
	inField, err := checkStruct(fields, b)
	if inField {
		return inColumn(err)
	}
	return err
}

// checkStruct also reports whether its error names a field.
func checkStruct(fields []layout, b []byte) (inField bool, err error) {
	free := structHeadSize(len(fields))
	if len(b) < free {
		return false, errs.Corrupt("an UnsafeRow of %d bytes is too short for %d fields", len(b), len(fields))
	}
	words := b[bitmapSize(len(fields)):]
	for i := range fields {
		l, slot, isNull := &fields[i], binary.LittleEndian.Uint64(words[i*wordSize:]), b[i>>3]>>(i&7)&1 != 0
		if !isNull && l.holds(slot) {
			continue
		}
		if free, err = l.checkSlot(b, slot, isNull, l.reserved, free); err != nil {
			return true, l.withName(err)
		}
	}
	return false, checkEnd(b, free)
}

// checkArray checks an array whose elements have this layout.
func (l *layout) checkArray(b []byte) error {
	if len(b) < wordSize {
		return errs.Corrupt("an array of %d bytes has no count", len(b))
	}
	n := binary.LittleEndian.Uint64(b)
	if n > uint64(len(b)) || arrayHeadSize(int64(n), int64(l.width)) > int64(len(b)) {
		return errs.Corrupt("an array of %d bytes is too short for %d elements", len(b), n)
	}
	array, free := arrayOf(b), arrayHeadSize(int(n), l.width)
	for i := range array.Len() {
		slot, isNull := array.bits(i, l.width), array.IsNull(i)
		if !isNull && l.holds(slot) {
			continue
		}
		var err error
		if free, err = l.checkSlot(b, slot, isNull, 0, free); err != nil {
			return l.withName(err)
		}
	}
	return checkEnd(b, free)
}

func checkEnd(b []byte, free int) error {
	if free != len(b) {
		return errs.Corrupt("values take %d bytes of %d", free, len(b))
	}
	return nil
}

// holds reports whether slot is a whole value of the type, with no variable part.
func (l *layout) holds(slot uint64) bool {
	return !l.isVariable() && slot>>(8*uint(l.width)) == 0 && (l.form != formBool || slot <= 1)
}

// checkSlot checks a slot of the row or array b that is null or that holds rejects. It returns the next free byte.
func (l *layout) checkSlot(b []byte, slot uint64, isNull bool, reserved, free int) (int, error) {
	switch {
	case isNull && reserved == 0:
		if slot != 0 {
			return 0, errs.Corrupt("a null's slot holds %#x", slot)
		}
		return free, nil
	case !l.isVariable():
		return 0, errs.Corrupt("a slot of %v holds %#x", l.field.Type, slot)
	}

	offset, size := int64(slot>>32), int64(slot&math.MaxUint32)
	end := offset + max(padded(size), int64(reserved))
	switch {
	case offset != int64(free):
		return 0, errs.Corrupt("a value is at offset %d, but belongs at %d", offset, free)
	case end > int64(len(b)):
		return 0, errs.Corrupt("a value of %d bytes at offset %d passes the end at %d", size, offset, len(b))
	case isNull && size != 0:
		return 0, errs.Corrupt("a null has %d bytes", size)
	case isNull || l.form == formString:
		return int(end), nil
	}
	return int(end), l.checkPart(b[offset : offset+size])
}

func (l *layout) checkPart(b []byte) (err error) {
	switch l.form {
	case formList:
		err = l.children[0].checkArray(b)
	case formMap:
		err = l.checkMap(b)
	case formStruct:
		_, err = checkStruct(l.children, b)
	case formVariant:
		err = checkVariant(b)
	default:
		if l.form == formFixed && len(b) != l.size || l.form == formDecimal && (len(b) == 0 || len(b) > l.reserved) {
			err = errs.Corrupt("a value of %v has %d bytes", l.field.Type, len(b))
		}
	}
	return err
}

func (l *layout) checkMap(b []byte) error {
	if len(b) < wordSize {
		return errs.Corrupt("a map of %d bytes has no size for its keys", len(b))
	}
	keysSize, arrays := binary.LittleEndian.Uint64(b), b[wordSize:]
	if keysSize > uint64(len(arrays)) {
		return errs.Corrupt("a map of %d bytes is too short for keys of %d", len(b), keysSize)
	}
	if err := l.children[0].checkArray(arrays[:keysSize]); err != nil {
		return err
	}
	if err := l.children[1].checkArray(arrays[keysSize:]); err != nil {
		return err
	}
	if m := mapOf(b); m.keys.Len() != m.values.Len() {
		return errs.Corrupt("a map has %d keys and %d values", m.keys.Len(), m.values.Len())
	}
	return nil
}
