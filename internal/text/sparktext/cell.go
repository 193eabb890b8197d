package sparktext

import (
	"bytes"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

// cellText prints slot i, cut to limit if that is positive. Its work is bounded by the limit, not by the value.
func cellText(v vector.Vector, i, limit int) string {
	t := text{limit: limit}
	t.writeValue(v, i)
	return t.String()
}

// writeValue prints slot i. It ignores the errors of accessors, which fail only on another kind of vector.
func (t *text) writeValue(v vector.Vector, i int) {
	switch kind := v.Type().Kind; {
	case v.IsNull(i):
		t.write("NULL")
	case v.IsDictionary():
		indices, values, _ := v.Dictionary()
		t.writeValue(values, int(indices[i]))
	case kind == vector.KindString:
		values, _ := v.Strings()
		t.writeBytes(values.Bytes(i))
	case kind == vector.KindBinary:
		values, _ := v.Strings()
		t.writeBinary(values.Bytes(i))
	case kind == vector.KindFixedBinary:
		values, _ := v.Fixed()
		t.writeBinary(values.Bytes(i))
	case kind == vector.KindVariant:
		values, _ := v.Variants()
		t.writeVariant(values.At(i))
	case kind == vector.KindList:
		offsets, elements, _ := v.List()
		t.writeEach("[", ", ", "]", int(offsets[i]), int(offsets[i+1]), func(j int) { t.writeValue(elements, j) })
	case kind == vector.KindMap:
		offsets, keys, values, _ := v.Map()
		t.writeEach("{", ", ", "}", int(offsets[i]), int(offsets[i+1]), func(j int) {
			t.writeValue(keys, j)
			t.write(" -> ")
			t.writeValue(values, j)
		})
	case kind == vector.KindStruct:
		t.writeEach("{", ", ", "}", 0, len(v.Type().Fields), func(j int) {
			field, _ := v.Field(j)
			t.writeValue(field, i)
		})
	case kind == vector.KindDuration:
		ticks, _ := vector.Values[int64](v)
		t.writeBytes(scalar.AppendDuration(nil, ticks[i], v.Type().Unit))
	default:
		t.write(scalarText(kind, v.Value(i)))
	}
}

// writeVariant prints JSON, but a string or a time without its quotes, as Spark's cast does.
func (t *text) writeVariant(v variant.Value) {
	//exhaustive:ignore any other scalar prints as its JSON
	switch content, _ := v.Bytes(); v.Kind() {
	case variant.KindNull:
		t.write("NULL")
	case variant.KindString:
		t.writeBytes(content)
	case variant.KindObject, variant.KindArray:
		out := jsonform.Output{W: cutWriter{t}}
		out.Flush(variantenc.Variant(v).AppendJSON(&out, nil))
	default:
		t.writeBytes(bytes.Trim(v.AppendJSON(nil), `"`))
	}
}

// A cutWriter stops the printing of a variant, which can be far larger than its bytes, once the text is full.
type cutWriter struct{ *text }

func (w cutWriter) Write(json []byte) (int, error) {
	w.writeBytes(json)
	if w.isFull() {
		return 0, io.ErrShortWrite
	}
	return len(json), nil
}

func (t *text) writeBinary(b []byte) {
	t.writeEach("[", " ", "]", 0, len(b), func(j int) { t.write(fmt.Sprintf("%02X", b[j])) })
}

// writeEach writes the items from start up to end, or until the text is full.
func (t *text) writeEach(opening, separator, closing string, start, end int, writeItem func(int)) {
	t.write(opening)
	for j := start; j < end && !t.isFull(); j++ {
		if j > start {
			t.write(separator)
		}
		writeItem(j)
	}
	t.write(closing)
}
