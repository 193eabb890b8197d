package scanexec

import (
	"context"
	"iter"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A Source is a format that [Session.Load] can read. It implements one or more of
// [ReadSupport], [ReadSupportWithSchema] and [RelationProvider], which decide what a load does:
//
//	implements              no user schema          user schema
//	ReadSupport             Read                    Read; an error unless the schemas are equal
//	ReadSupportWithSchema   an error                ReadWithSchema
//	both                    Read                    ReadWithSchema
//	neither                 CreateRelation (V1)     CreateRelation (V1)
//
// The first two make a V2 source. The session's settings spark.datasource.FORMAT.KEY are added to its options, and
// override them. If it fails, the load does not fall back to V1.
type Source any

// ReadSupport is a V2 source that knows its schema.
type ReadSupport interface {
	Read(ctx context.Context, request Request) (Relation, error)
}

// ReadSupportWithSchema is a V2 source that is told its schema.
type ReadSupportWithSchema interface {
	ReadWithSchema(ctx context.Context, schema *vector.Schema, request Request) (Relation, error)
}

// RelationProvider is a V1 source. schema is nil unless the user gave one.
type RelationProvider interface {
	CreateRelation(ctx context.Context, schema *vector.Schema, request Request) (Relation, error)
}

// A Request is what a load hands to its source.
type Request struct {
	Paths []string
	FS    storage.FS
	// Decryption is that of the [LoadOptions], and may be nil.
	Decryption func(path string) reader.Decryption
	// Options has its keys in lower case.
	Options map[string]string
	// Report tells the user of a file that is left out. Goroutines may call it at any time.
	Report func(Skipped)

	settings settings
}

// Skipped names a file or directory whose rows, or some of them, were left out.
type Skipped struct {
	Path   string
	Reason string
}

// A Relation is a table that a source has opened. Goroutines may share it. If it has
// the method SizeInBytes(context.Context) (int64, error), [Frame.SizeInBytes] calls it.
type Relation interface {
	Schema() *vector.Schema
	// NewScan prepares one run of a query.
	NewScan(ctx context.Context, query Query) (Scan, error)
}

type sizer interface {
	SizeInBytes(ctx context.Context) (int64, error)
}

// A fileRelation has columns that come from the paths of its files, and ones that "*" does not select.
type fileRelation interface {
	partitionColumns() []vector.Field
	hiddenColumns() []vector.Field
}

// A runMode says how the partitions of a plan will be run.
type runMode uint8

const (
	runByCaller   runMode = iota // the caller runs them, in any way
	runSequential                // in order, so a scan may merge them into one
	runParallel                  // at the same time, so they must share the threads
)

// A Query is what a plan needs from a relation, which is free to give more.
type Query struct {
	// Schema is the relation's, cut down to the columns and fields that the plan and the filter use.
	Schema *vector.Schema
	// Filter is nil if there is none. Its names are spelt as in Schema.
	Filter *filter.Predicate

	settings   settings
	mode       runMode
	selectsAll bool    // the query selects every column of the relation
	maxRows    int64   // the plan takes at most this many rows from the start of the scan
	choice     *choice // of the rows that pass the filter; a scan of files may apply it
}

// A Scan is a relation's answer to a [Query]. It has Batches, Rows or both.
type Scan struct {
	// Schema is that of the output. It has each of the query's columns, cut down as
	// the query has it or whole, and may have others of the relation's.
	Schema *vector.Schema
	// Filtered says that only rows which pass the query's filter come out. Otherwise the plan filters them.
	Filtered bool

	// Each partition yields its rows in order, and each batch or row is valid until the next.
	Partitions int
	Batches    func(ctx context.Context, partition int) iter.Seq2[*vector.Batch, error]
	Rows       func(ctx context.Context, partition int) iter.Seq2[rowconv.UnsafeRow, error]

	files *fileScan // nil unless the relation is one of Parquet files
}
