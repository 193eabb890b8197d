// Package reader reads a Parquet file as batches of typed vectors.
//
// [Open] reads the footer. [File.Batches] then scans the columns and rows that [Options] ask for. It
// reuses its vectors, so a batch is valid only until the next one is requested. Package vector describes
// how to read their values.
//
// [Rows] yields Go structs instead of batches. To read many files, or a Delta Lake or Iceberg table, use package scanexec.
//
// A problem in the file gives an [*Error] that names its location, and that matches [ErrCorrupt],
// [ErrUnsupported], [ErrLimit] or [ErrKey].
package reader
