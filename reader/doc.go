// Package reader reads a Parquet file as batches of typed vectors.
//
// [Open] reads the footer. [File.Batches] then scans the columns and rows that
// [Options] ask for, into vectors that it reuses: a batch is lent until the
// next one is asked for. Package vector says how to get at their values.
//
// A fault in the file gives an [*Error] that names its place, and that matches
// [ErrCorrupt], [ErrUnsupported], [ErrLimit] or [ErrKey].
package reader
