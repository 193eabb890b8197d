package iceberg

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/murmur3"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/vector"
)

// A transform makes a partition value from a column's value.
type transform uint8

const (
	opaque transform = iota // void, or unknown: it says nothing of the column
	identity
	bucket
	truncate
	year
	month
	day
	hour
)

var transforms = map[string]transform{
	"identity": identity, "bucket": bucket, "truncate": truncate, "year": year, "month": month, "day": day, "hour": hour,
}

type partitionField struct {
	SourceID  *int32  `json:"source-id"`
	SourceIDs []int32 `json:"source-ids"`
	Transform string  `json:"transform"`
}

// A spec says how some files are partitioned.
type spec struct {
	id     int32
	fields []specField
	// isGlobal says that it has no field but void ones, so that its equality deletes apply to all partitions.
	isGlobal bool
}

type specField struct {
	transform transform
	sourceID  int32
	parameter int64  // the number of buckets, or the width
	avroName  string // in a manifest's partition record
}

func newSpec(stated specJSON) *spec {
	s := &spec{id: stated.ID, isGlobal: true}
	for i, f := range stated.Fields {
		name, parameter, _ := splitName(f.Transform)
		field := specField{transform: transforms[name], avroName: partitionName(i)}
		field.parameter, _ = strconv.ParseInt(parameter, 10, 32)
		if f.SourceID != nil {
			f.SourceIDs = []int32{*f.SourceID}
		}
		if len(f.SourceIDs) != 1 || (field.transform == bucket || field.transform == truncate) && field.parameter <= 0 {
			field.transform = opaque
		} else {
			field.sourceID = f.SourceIDs[0]
		}
		s.fields, s.isGlobal = append(s.fields, field), s.isGlobal && name == "void"
	}
	return s
}

// encode reuses dst for a file's partition values in the binary form of bounds, with nil for null.
// Numbers take 8 bytes, so that a promoted column's values stay equal.
func (s *spec) encode(dst [][]byte, record map[string]any) ([][]byte, error) {
	dst = dst[:0]
	for _, f := range s.fields {
		value, found := record[f.avroName]
		var stored []byte
		switch value := value.(type) {
		case nil:
		case bool:
			stored = []byte{0}
			if value {
				stored[0] = 1
			}
		case int32:
			stored = binary.LittleEndian.AppendUint64(nil, uint64(value))
		case int64:
			stored = binary.LittleEndian.AppendUint64(nil, uint64(value))
		case float32:
			stored = binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(value)))
		case float64:
			stored = binary.LittleEndian.AppendUint64(nil, math.Float64bits(value))
		case string:
			stored = append([]byte{}, value...)
		case []byte:
			stored = append([]byte{}, value...)
		default:
			found = false
		}
		if !found {
			return nil, errs.Corrupt("a file's partition does not have the fields of the partition spec %d", s.id)
		}
		dst = append(dst, stored)
	}
	return dst, nil
}

// bound sets the bounds that a column of type t has in the partitions from lower to upper. All
// transforms but bucket keep the order of values, so each partition is a range of them.
func (f *specField) bound(r *lake.Range, t *vector.Type, lower, upper []byte) {
	switch f.transform {
	case identity:
		setBounds(r, t, lower, upper)
	case truncate:
		setBounds(r, t, lower, upper)
		r.MaxIsPrefix = true
		r.Max = f.lastTruncatedTo(r.Max, t)
	case year, month, day, hour:
		first, isFirst := decodeInt(lower)
		last, isLast := decodeInt(upper)
		if !isFirst || !isLast || first != int64(int32(first)) || last != int64(int32(last)) || t.Kind != vector.KindDate && t.Kind != vector.KindTimestamp {
			return
		}
		if first <= 0 { // Iceberg for Java before 0.11 put times before 1970 one partition too late
			first--
		}
		tick := t.Unit
		if t.Kind == vector.KindDate {
			tick = scalar.Day
		}
		r.Min, r.Max = f.startOf(first), f.startOf(last+1).Add(-tick)
	case bucket, opaque:
	}
}

func setBounds(r *lake.Range, t *vector.Type, lower, upper []byte) {
	// Iceberg for Java orders UUIDs as signed numbers.
	if t.Kind != vector.KindUUID || slices.Equal(lower, upper) {
		r.Min, r.Max = decodeValue(lower, t), decodeValue(upper, t)
	}
}

// lastTruncatedTo returns the greatest value that is truncated to value, or nil if that is unknown.
// Truncating a number near the least of its type wraps around, and then gives one near the greatest.
func (f *specField) lastTruncatedTo(value any, t *vector.Type) any {
	rest := f.parameter - 1
	switch value := value.(type) {
	case int32:
		if int64(value)+rest <= math.MaxInt32 {
			return value + int32(rest)
		}
	case int64:
		if mayHaveBeenInt := value <= math.MaxInt32 && value+rest > math.MaxInt32; !mayHaveBeenInt && value <= math.MaxInt64-rest {
			return value + rest
		}
	case vector.Decimal:
		return decimalOf(new(big.Int).Add(value.Unscaled.Big(), big.NewInt(rest)), t)
	case string, []byte:
		if t.Kind != vector.KindFixedBinary {
			return value
		}
	}
	return nil
}

// startOf returns the start of a year, month, day or hour, counted from 1970.
func (f *specField) startOf(n int64) time.Time {
	const maxUnits = 1 << 30 // beyond any date, and within an int
	units := int(max(-maxUnits, min(n, maxUnits)))
	switch f.transform { //nolint:exhaustive // the others are no times
	case year:
		return time.Date(1970+units, 1, 1, 0, 0, 0, 0, time.UTC)
	case month:
		return time.Date(1970, time.Month(1+units), 1, 0, 0, 0, 0, time.UTC)
	case day:
		return time.Unix(n*scalar.SecondsPerDay, 0).UTC()
	default:
		return time.Unix(n*int64(time.Hour/time.Second), 0).UTC()
	}
}

// appendBuckets appends the buckets in which writers put a value as a vector holds it. Some types have none.
func (f *specField) appendBuckets(buckets []int64, slot []byte, t *vector.Type) []int64 {
	hashed := slot
	n, _ := decodeInt(slot)
	switch t.Kind { //nolint:exhaustive // no other kind can be bucketed
	case vector.KindInt32, vector.KindInt64, vector.KindDate, vector.KindTime, vector.KindTimestamp:
		if t.Unit == time.Nanosecond { // as its microseconds, rounded down
			n = time.Unix(0, n).UnixMicro()
		}
		hashed = binary.LittleEndian.AppendUint64(nil, uint64(n))
	case vector.KindDecimal:
		hashed = slices.Clone(slot)
		slices.Reverse(hashed)
		hashed = shortest(hashed)
		// pyiceberg and iceberg-go spend one more byte than the specification on -128, -32768 and so on.
		if hashed[0] == 0x80 && !slices.ContainsFunc(hashed[1:], func(b byte) bool { return b != 0 }) {
			buckets = append(buckets, f.bucketOf(append([]byte{0xFF}, hashed...)))
		}
	case vector.KindString, vector.KindBinary, vector.KindFixedBinary, vector.KindUUID:
	default:
		return buckets
	}
	return append(buckets, f.bucketOf(hashed))
}

func (f *specField) bucketOf(hashed []byte) int64 {
	return int64(murmur3.Sum32(hashed)&math.MaxInt32) % f.parameter
}
