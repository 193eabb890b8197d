// Package rowconv converts batches to Spark's UnsafeRows, byte for byte, and back.
//
// A [Projection] makes rows from batches and a [Batcher] makes batches from rows.
// A [Writer] and a [Reader] carry rows in the stream of Spark's UnsafeRowSerializer.
//
// A row is a bitmap with a set bit for each null, a slot of 8 bytes for each
// field, and then the variable parts in field order, each padded to 8. The slot
// of a variable part holds its size and its offset in the row. So the row
// (int32 -1, "hi", null) is, in little-endian words:
//
//	04 00 00 00 00 00 00 00   field 2 is null
//	ff ff ff ff 00 00 00 00   -1: no sign extension
//	02 00 00 00 20 00 00 00   2 bytes at offset 32
//	00 00 00 00 00 00 00 00   a null's slot is zero
//	68 69 00 00 00 00 00 00   "hi"
//
// A struct is a row. An array is a count, a bitmap, slots as narrow as their
// type, and variable parts. A map is the size of its keys, and then an array of
// keys and one of values.
//
// A row holds Spark's types, and does not say which. The schema picks the getter:
//
//	kind                         getter
//	bool, int8 … int64           the one of that name
//	uint8, uint16, uint32        Int16, Int32, Int64
//	uint64                       Decimal, with precision 20 and scale 0
//	float16, float32; float64    Float32; Float64
//	decimal                      Decimal; up to 18 digits also Int64, unscaled
//	date                         Int32: days since 1970-01-01
//	timestamp                    Int64: microseconds, but nanoseconds stay so
//	time                         Int64: the type's unit since midnight
//	string, binary               String, Binary
//	fixed binary, uuid, interval Binary
//	list, map, struct            Array, Map, Struct
//	variant                      Variant
//
// A getter gives zero or empty for a null. Calling the wrong one is a bug, like
// an index out of range: it returns nonsense or panics.
package rowconv
