// Package scanexec scans tables of many files, and hands out their rows as
// batches or as Spark's UnsafeRows. It is modelled on Spark's spark.read.load
// and FileSourceScanExec.
//
// A [Session] holds settings, data sources and a catalog. [Session.Load] gives
// a [Frame], which is lazy: selecting, filtering and limiting only check names
// and types. Running a frame plans it into a tree of [Operator] values, which
// can be explained, measured, and changed by a [Rule].
//
// It differs from Spark on purpose in four ways. Rows come in path order. The
// time zone is UTC wherever Spark would take the machine's. The file scan
// filters exactly, so no filter stands above it and its numOutputRows counts
// survivors. A name that matches exactly wins over one that differs in case.
package scanexec
