// Package dataset says which Parquet files make up a table, and what its columns are.
//
// An [Index] answers that for one layout of files. [OpenFolders] opens the usual
// one: directories, in which those named key=value are partitions.
package dataset

import (
	"context"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A Format opens the index of a table. scanexec's Session.Register accepts one as a source, and scans its files as Parquet.
type Format func(ctx context.Context, request Request) (Index, error)

// A Request is what a load asks of a [Format].
type Request struct {
	FS    storage.FS
	Paths []string
	// Schema is the user's, or nil.
	Schema  *vector.Schema
	Listing listing.Options
	// MergeSchema asks for the schema of all files, however many.
	MergeSchema bool
	// ByFieldID says that the scan will match fields by their ids.
	ByFieldID bool

	// These are for tables with a log. AllowOutside lets it name files outside the table's folder.
	Past         Past
	AllowOutside bool
	Limits       limit.Limits

	// Open opens a file with the load's options, and returns nil for one that they say to ignore. Goroutines may share it.
	Open func(ctx context.Context, file listing.File) (*reader.File, error)
}

// AllowOutsideOption is the name of the user's option for [Request.AllowOutside].
const AllowOutsideOption = "allowPathsOutsideTable"

// An Index lists the files of a table. Goroutines may share it.
type Index interface {
	// Table describes the table. The result must not be changed.
	Table() *Table
	// Files returns the files that may hold a row which passes where, in the order of their rows.
	// where is over the table's columns, and may be nil.
	Files(ctx context.Context, where *filter.Predicate) ([]File, error)
}

// A Relister is an index whose files can be listed again.
type Relister interface {
	// Relist returns an index with the same columns, which lists the files anew. report replaces the request's Listing.Report.
	Relist(report func(path, reason string)) Index
}

// A Table is what is known of a table before any query.
type Table struct {
	// Schema has all columns, the partition columns among them.
	Schema     *vector.Schema
	Partitions []vector.Field
	// Roots are the paths that a plan shows.
	Roots []string
	// IndexName, if not "", is what a plan calls the index.
	IndexName string
	// Log is nil unless a log has the schema.
	Log *LogRules

	// Inferred says that the schema came from the files, not from the user or a log.
	Inferred bool
	// Unchecked says that it did not come from all files, so a scan must check that each fits.
	Unchecked bool
}

// LogRules say how the files of a table with a log are read, whatever the session's settings. Such files never change.
type LogRules struct {
	// ByFieldID and StoredNames are those of adapt.Request.
	ByFieldID   bool
	StoredNames map[int32][]string
	// Defaults are those of package iceberg.
	Defaults map[int32]string
	// UnmarkedVariants is that of reader.OpenOptions.
	UnmarkedVariants bool
}

// A File is a file of a table.
type File struct {
	listing.File
	// Partition holds the columns that are constant for this file.
	Partition listing.Values
	// Deletes is nil unless the table has deleted some of the file's rows.
	Deletes *deletes.Set
	// NumRows is the number of rows that the table says are stored in the file, or 0 if it does not say.
	NumRows int64
	// NeededIDs are fields that the file must store: the table has a value for them, which cannot be a partition column's.
	NeededIDs []int32
}
