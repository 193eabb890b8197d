package rowconv

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/variant"
)

// Variant returns a view of value i, a variant.
func (s slots) Variant(i int) variant.Value {
	if s.IsNull(i) {
		return variant.Value{}
	}
	return variant.Value(variantenc.Trust(splitVariant(s.Binary(i))))
}

func putVariant(dst []byte, v variantenc.Variant) int {
	metadata, value := v.Parts()
	part := append(append(binary.LittleEndian.AppendUint32(dst[:0], uint32(len(value))), value...), metadata...)
	clear(dst[len(part):padded(len(part))])
	return len(part)
}

func splitVariant(b []byte) (metadata, value []byte) {
	end := lengthSize + binary.LittleEndian.Uint32(b)
	return b[end:], b[lengthSize:end]
}

func checkVariant(b []byte) error {
	if len(b) < lengthSize || int64(binary.LittleEndian.Uint32(b)) > int64(len(b)-lengthSize) {
		return errs.Corrupt("a variant of %d bytes is too short for its value", len(b))
	}
	if err := variantenc.Check(splitVariant(b)); err != nil {
		return errs.Corrupt("%w", err)
	}
	return nil
}
