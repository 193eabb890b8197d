// Package scanexec reads many Parquet files as one table: a folder, a glob, a
// Delta Lake or Iceberg table, or a Spark streaming sink. It returns the rows as
// batches, Go structs or Spark's UnsafeRows. It is modelled on Spark's
// spark.read.load and FileSourceScanExec.
//
// A [Session] holds settings, data sources and a catalog. [Session.Load] gives
// a [Frame], which is lazy: selecting, filtering and limiting only check names
// and types. Running a frame plans it into a tree of [Operator] values, which
// can be explained, measured, and changed by a [Rule].
//
// Unlike Spark's, its defaults lose no data: a folder is every file below it, its
// schema is the union of theirs, and a partition value gets a type only if that
// does not change it. Rows come in path order, and the time zone is UTC. The file
// scan filters exactly, so a plan has no Filter operator above it.
//
// A table with a log is read by that log, which gives its schema, its files and their order.
package scanexec
