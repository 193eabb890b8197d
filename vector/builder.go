package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/variant"
)

// A Builder makes batches from rows of Go values, and checks each value
// against the schema. It serves one goroutine at a time.
type Builder struct {
	batch Batch
}

// NewBuilder returns a builder of batches with that schema, which must not change afterwards.
func NewBuilder(schema *Schema) (*Builder, error) {
	columns := make([]*column.Data, len(schema.Fields))
	for i := range schema.Fields {
		var err error
		if columns[i], err = newStorage(&schema.Fields[i].Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", schema.Fields[i].Name, err)
		}
	}
	return &Builder{Batch(*column.NewHandle(schema, &column.Batch{Columns: columns}))}, nil
}

// Append adds a row: a value for each column, in the form of [Vector.Value].
// A value that its type cannot hold exactly is an error, and then nothing is
// added. A field that a struct's map leaves out is null.
func (b *Builder) Append(row ...any) error {
	if len(row) != b.batch.NumColumns() {
		return fmt.Errorf("a row of %d values for %d columns", len(row), b.batch.NumColumns())
	}
	for i, value := range row {
		if err := b.batch.Column(i).append(value); err != nil {
			b.truncate(b.batch.NumRows())
			return fmt.Errorf("column %w", err)
		}
	}
	b.batch.storage().Rows++
	return nil
}

// Batch lends the rows so far, until the next call of Append or Reset.
func (b *Builder) Batch() *Batch { return &b.batch }

// Reset drops the rows, and keeps their buffers for the next ones.
func (b *Builder) Reset() { b.truncate(0) }

func (b *Builder) truncate(numRows int) {
	b.batch.storage().Rows = numRows
	for _, d := range b.batch.storage().Columns {
		d.Truncate(numRows)
	}
}

// errUnfit is what the append functions return for a value of the wrong form or size.
var errUnfit = errors.New("unfit value")

func (v Vector) append(value any) error {
	var err error
	switch {
	case value != nil && v.field.Type.Content == ContentNull:
		err = errUnfit
	case value != nil:
		err = v.appendValue(value)
	case v.field.Nullable:
		v.data.AppendNull()
	default:
		err = errors.New("null in a field that is not nullable")
	}
	if errors.Is(err, errUnfit) {
		err = fmt.Errorf("%v cannot hold the %T %.60s", v.field.Type, value, fmt.Sprintf("%q", fmt.Sprint(value)))
	}
	if err != nil {
		return fmt.Errorf("%q: %w", v.field.Name, err)
	}
	return nil
}

func (v Vector) appendValue(value any) error {
	t, d := &v.field.Type, v.data
	switch value := value.(type) {
	case bool:
		if t.Kind == KindBool {
			d.AppendBit(value)
			return nil
		}
	case int8:
		return appendAs(v, KindInt8, value)
	case int16:
		return appendAs(v, KindInt16, value)
	case int32:
		return appendAs(v, KindInt32, value)
	case int64:
		return appendAs(v, KindInt64, value)
	case uint8:
		return appendAs(v, KindUint8, value)
	case uint16:
		return appendAs(v, KindUint16, value)
	case uint32:
		return appendAs(v, KindUint32, value)
	case uint64:
		return appendAs(v, KindUint64, value)
	case Float16:
		return appendAs(v, KindFloat16, value)
	case float32:
		return appendAs(v, KindFloat32, value)
	case float64:
		return appendAs(v, KindFloat64, value)
	case Interval:
		return appendAs(v, KindInterval, value)
	case [uuidSize]byte:
		return appendAs(v, KindUUID, value)
	case Decimal:
		return v.appendDecimal(value)
	case time.Time:
		return v.appendInstant(value)
	case time.Duration:
		if (t.Kind == KindTime || t.Kind == KindDuration) && value%t.Unit == 0 {
			return appendAs(v, t.Kind, int64(value/t.Unit))
		}
	case string:
		if t.Kind == KindString {
			return column.AppendSpan(d, value)
		}
	case []byte:
		return v.appendBytes(value)
	case variant.Value:
		if t.Kind == KindVariant {
			return d.AppendVariant(value.Encoded())
		}
	case []any:
		return v.appendList(value)
	case []MapEntry:
		return v.appendMap(value)
	case map[string]any:
		return v.appendStruct(value)
	}
	return errUnfit
}

func appendAs[T any](v Vector, kind Kind, value T) error {
	if v.field.Type.Kind != kind {
		return errUnfit
	}
	column.Append(v.data, value)
	return nil
}

func (v Vector) appendSeconds(seconds Decimal) error {
	ticks, ok := seconds.unscaledAs(&Type{Precision: maxDigits256, Scale: fractionDigits[v.field.Type.Unit]})
	if !ok || !ticks.Big().IsInt64() {
		return errUnfit
	}
	return appendAs(v, KindDuration, ticks.Big().Int64())
}

func (v Vector) appendDecimal(value Decimal) error {
	if v.field.Type.Kind == KindDuration {
		return v.appendSeconds(value)
	}
	if v.field.Type.Kind != KindDecimal {
		return errUnfit
	}
	unscaled, ok := value.unscaledAs(&v.field.Type)
	if !ok {
		return errUnfit
	}
	v.data.AppendFixed(mem.Bytes(unscaled[:])[:v.data.Width])
	return nil
}

func (v Vector) appendInstant(value time.Time) error {
	//exhaustive:ignore any other kind refuses a time.Time
	switch t := &v.field.Type; t.Kind {
	case KindDate:
		days := value.Unix() / scalar.SecondsPerDay
		if days >= math.MinInt32 && days <= math.MaxInt32 && value.Equal(time.Unix(days*scalar.SecondsPerDay, 0)) {
			return appendAs(v, KindDate, int32(days))
		}
	case KindTimestamp:
		// Converting back detects both overflow and a lost fraction.
		ticks := value.Unix()*int64(time.Second/t.Unit) + int64(value.Nanosecond())/int64(t.Unit)
		var nanos time.Duration
		if t.HasNanos {
			nanos = time.Duration(value.Nanosecond()) % time.Microsecond
		}
		if value.Equal(scalar.TimeOfTicks(ticks, t.Unit).Add(nanos)) {
			v.data.AppendTimestamp(ticks, int16(nanos))
			return nil
		}
	}
	return errUnfit
}

func (v Vector) appendBytes(value []byte) error {
	switch t := &v.field.Type; {
	case t.Kind == KindBinary:
		return column.AppendSpan(v.data, value)
	case t.Kind == KindFixedBinary && len(value) == t.Size:
		v.data.AppendFixed(value)
		return nil
	default:
		return errUnfit
	}
}

func (v Vector) appendList(list []any) error {
	if t := &v.field.Type; t.Kind != KindList || t.Size > 0 && len(list) != t.Size {
		return errUnfit
	}
	for _, element := range list {
		if err := v.child(0).append(element); err != nil {
			return err
		}
	}
	return v.data.EndList()
}

func (v Vector) appendMap(entries []MapEntry) error {
	if v.field.Type.Kind != KindMap {
		return errUnfit
	}
	for _, entry := range entries {
		if err := errors.Join(v.child(0).append(entry.Key), v.child(1).append(entry.Value)); err != nil {
			return err
		}
	}
	return v.data.EndList()
}

func (v Vector) appendStruct(values map[string]any) error {
	if v.field.Type.Kind != KindStruct {
		return errUnfit
	}
	fields := v.field.Type.Fields
	for name := range values {
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Name == name }) {
			return fmt.Errorf("%v has no field %q", v.field.Type, name)
		}
	}
	for i := range fields {
		if err := v.child(i).append(values[fields[i].Name]); err != nil {
			return err
		}
	}
	v.data.EndStruct()
	return nil
}
