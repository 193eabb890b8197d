// Package testfile writes Parquet files for tests and benchmarks. It shares no
// code with the reader, so that a mistake in one is not hidden by the same
// mistake in the other.
//
// There are two ways in. [Write] takes a schema and rows of Go values:
//
//	schema := testfile.RandomSchema(rng)
//	rows := testfile.RandomRows(rng, schema, 500)
//	file := testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
//
// [WriteColumns] takes a Parquet schema tree with each leaf's levels and
// physical values. It makes any shape, and is quick enough for large files.
//
// The Bend hooks in [Options] modify a file as it is written, to imitate a writer quirk or corruption.
// They see metadata as a tree of [Struct] values, keyed by the field ids of parquet.thrift.
//
// Input that does not fit its schema is a bug in the calling test, and panics.
package testfile

// must unwraps a result whose error could only come from such a bug, as all
// writing here is to memory.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
