package variant

import (
	"math/big"
	"strconv"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
)

// A Kind is the type of a [Value], whatever width its writer chose. Later releases may add kinds.
type Kind uint8

// The kinds. Each except KindNull is read by the accessor of the same name, or by those named beside it.
const (
	KindNull Kind = iota
	KindBool
	KindInt
	KindFloat
	KindDecimal
	KindString // Text, Bytes
	KindBinary // Bytes
	KindUUID
	KindDate         // Time
	KindTimestamp    // Time
	KindTimestampNTZ // Time: a reading of a clock in no particular zone
	KindTimeOfDay
	KindObject // Field, Fields
	KindArray  // Index, Elements
)

var kindNames = [...]string{
	"null", "bool", "int", "float", "decimal", "string", "binary", "uuid", "date", "timestamp", "timestamp_ntz", "time", "object", "array",
}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

var kinds = [...]Kind{
	variantenc.True: KindBool, variantenc.False: KindBool,
	variantenc.Int8: KindInt, variantenc.Int16: KindInt, variantenc.Int32: KindInt, variantenc.Int64: KindInt,
	variantenc.Float: KindFloat, variantenc.Double: KindFloat,
	variantenc.Decimal4: KindDecimal, variantenc.Decimal8: KindDecimal, variantenc.Decimal16: KindDecimal,
	variantenc.String: KindString, variantenc.Binary: KindBinary, variantenc.UUID: KindUUID, variantenc.Date: KindDate, variantenc.Time: KindTimeOfDay,
	variantenc.Timestamp: KindTimestamp, variantenc.TimestampNanos: KindTimestamp,
	variantenc.TimestampNTZ: KindTimestampNTZ, variantenc.TimestampNTZNanos: KindTimestampNTZ,
	variantenc.Object: KindObject, variantenc.Array: KindArray,
}

// Kind returns the type of the value.
func (v Value) Kind() Kind { return kinds[v.encoded().Type()] }

// Bool returns a boolean.
func (v Value) Bool() (value, ok bool) {
	return v.encoded().Type() == variantenc.True, v.Kind() == KindBool
}

// Int returns an integer.
func (v Value) Int() (int64, bool) {
	if v.Kind() != KindInt {
		return 0, false
	}
	return v.encoded().Int(), true
}

// Float returns a float or a double.
func (v Value) Float() (float64, bool) {
	if v.Kind() != KindFloat {
		return 0, false
	}
	x, _ := v.encoded().Float()
	return x, true
}

// Decimal returns a decimal, which is unscaled / 10^scale. It cannot give a vector.Decimal, as that package imports this one.
func (v Value) Decimal() (unscaled *big.Int, scale int, ok bool) {
	if v.Kind() != KindDecimal {
		return nil, 0, false
	}
	words, scale := v.encoded().Decimal()
	unscaled = big.NewInt(int64(words[1]))
	return unscaled.Lsh(unscaled, 64).Add(unscaled, new(big.Int).SetUint64(words[0])), scale, true
}

// Text returns a copy of a string.
func (v Value) Text() (string, bool) {
	if v.Kind() != KindString {
		return "", false
	}
	return string(v.encoded().Payload()), true
}

// Bytes returns a string or binary value without copying it.
func (v Value) Bytes() ([]byte, bool) {
	if kind := v.Kind(); kind != KindString && kind != KindBinary {
		return nil, false
	}
	return v.encoded().Payload(), true
}

// UUID returns a UUID.
func (v Value) UUID() ([16]byte, bool) {
	if v.Kind() != KindUUID {
		return [16]byte{}, false
	}
	return [16]byte(v.encoded().Payload()), true
}

// Time returns a date or a timestamp, in UTC whether or not it has a zone.
func (v Value) Time() (time.Time, bool) {
	switch encoded := v.encoded(); {
	case encoded.Type() == variantenc.Date:
		return time.Unix(encoded.Int()*scalar.SecondsPerDay, 0).UTC(), true
	case encoded.Type().Unit() == time.Microsecond:
		return time.UnixMicro(encoded.Int()).UTC(), true
	case encoded.Type().Unit() == time.Nanosecond:
		return time.Unix(0, encoded.Int()).UTC(), true
	default:
		return time.Time{}, false
	}
}

// TimeOfDay returns the time since midnight.
func (v Value) TimeOfDay() (time.Duration, bool) {
	if v.Kind() != KindTimeOfDay {
		return 0, false
	}
	return time.Duration(v.encoded().Int()) * time.Microsecond, true
}
