package scanexec

import (
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Split is a part of a scan of Parquet files. It is plain data that needs no
// session to run, and goes to and from JSON, with a version.
type Split struct {
	Pieces []Piece

	// Schema is what each file is read as. It includes the partition columns and
	// the metadata column, whose values come from the pieces.
	Schema           *vector.Schema
	PartitionColumns []string
	MetadataColumn   string // "" if Schema has none
	// ExactNames are the names of fields that differ from a sibling only in case. They are matched case-sensitively.
	ExactNames []string

	// These apply to Schema, and mean what they do in reader.Options.
	Filter  *filter.Predicate
	Columns []string
	Limit   *int64

	Options FileOptions

	inference *inference // nil unless Schema was inferred from the files
}

// A Piece is a range of bytes in a file. It holds the row groups whose midpoints lie in it. The row groups of an encrypted
// file are assumed to be of equal size.
type Piece struct {
	Path       string
	Start, End int64
	FileSize   int64
	ModTime    time.Time
	// FileVersion is that of the listing, such as an ETag, or "". No other version is read.
	FileVersion string
	// PartitionValues has the unescaped text of each partition column, or nil for null.
	PartitionValues []*string
	// MissingKeys are the positions of the partition columns that the path lacks. They are read from the file, or are null.
	MissingKeys []int

	deletes   *deletes.Set // nil unless a table has deleted some of the file's rows
	numRows   int64        // this and the next are those of dataset.File
	neededIDs []int32
	rows      []reader.RowRange // nil for all
}

func (p *Piece) id() fileID { return fileID{p.Path, p.FileVersion, p.FileSize} }

// pack cuts files into pieces and groups them by Spark's rule, but for one
// step: Spark first sorts the pieces by length, and these stay in path order.
func pack(files []dataset.File, maxBytes, openCost, parallelism int64) (splits [][]Piece) {
	openCost = min(openCost, 1<<40) // keeps the sums in range
	size := max(1, leastPieceSize(files), min(maxBytes, max(openCost, (totalSize(files)+openCost*int64(len(files)))/parallelism)))
	var used int64
	for _, file := range files {
		// An empty file gets a piece too, so that its scan fails.
		for start := int64(0); start < max(file.Size, 1); {
			length := min(size, file.Size-start)
			if len(splits) == 0 || length > size-used {
				splits, used = append(splits, nil), 0
			}
			last := &splits[len(splits)-1]
			*last = append(*last, Piece{
				Path: file.Path, Start: start, End: start + length, FileSize: file.Size, ModTime: file.ModTime, FileVersion: file.Version,
				PartitionValues: file.Partition.Texts, MissingKeys: file.Partition.Missing, deletes: file.Deletes, numRows: file.NumRows, neededIDs: file.NeededIDs,
			})
			start, used = start+max(length, 1), used+length+openCost
		}
	}
	return splits
}

// leastPieceSize keeps the number of pieces in proportion to that of files. Their sizes may come from a table's
// log, and nothing has checked them yet.
func leastPieceSize(files []dataset.File) (size int64) {
	mostCuts := 1<<14 + 16*int64(len(files))
	for _, file := range files {
		size += file.Size / mostCuts
	}
	return size
}

// totalSize stops short of overflowing.
func totalSize(files []dataset.File) (size int64) {
	const most = 1 << 62
	for _, file := range files {
		size += min(file.Size, most-size)
	}
	return size
}
