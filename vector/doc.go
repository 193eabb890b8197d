// Package vector holds typed, read-only columns and the batches made of them.
//
// A [Vector]'s Go type follows its logical [Type], never the way in which a
// writer stored it. Each kind has one accessor; asking with another is an
// error that names the right one.
//
//	kind                       accessor
//	bool                       Vector.Bools
//	int8 … uint64              Values[int8] … Values[uint64]
//	float16, float32, float64  Values[Float16], Values[float32], Values[float64]
//	decimal                    unscaled: Values[int64] up to 18 digits,
//	                           Values[Int128] up to 38, Values[Int256] up to 76
//	date                       Values[int32]: days since 1970-01-01
//	time, timestamp            Values[int64]: Type.Unit since midnight, since 1970-01-01;
//	                           Vector.Nanos has the rest if Type.HasNanos
//	duration                   Values[int64]: Type.Unit
//	interval                   Values[Interval]
//	string, binary             Vector.Strings
//	fixed binary, uuid         Vector.Fixed
//	list, map, struct          Vector.List, Vector.Map, Vector.Field
//	variant                    Vector.Variants
//	a kept dictionary          Vector.Dictionary
//
// Accessors return one slot for each row. The slot of a null is zero or empty,
// and every field of a null struct is null. What they return is borrowed from
// the batch: do not change it, and do not keep it longer than the batch. A
// batch, row or vector that is used after that fails with [ErrExpired].
//
// Any number of goroutines may read one batch.
package vector
