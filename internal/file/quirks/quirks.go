// Package quirks lists the known bugs of Parquet writers that cannot be detected from a file's contents.
// It identifies the writer by the footer's created_by.
package quirks

import (
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/scalar"
)

// Quirks are the ways in which a writer's files are known to be wrong.
type Quirks struct {
	ShufflesChunks bool // a row group lists its chunks in any order

	// In pages.
	AlwaysCompresses bool // it compresses even the version 2 pages that it marks as not compressed
	ChainsPrefixes   bool // a DELTA_BYTE_ARRAY page starts with a prefix from the page before
	CountsBooleans   bool // RLE booleans are prefixed by their count instead of their length in bytes
	PlainLevels      bool // it encrypts only the values of a version 2 page

	// In the statistics, indexes and Bloom filters that pruning uses.
	SignedOrderOnly     bool // it compares unsigned integers and bytes as signed
	BadDecimals         bool
	BadByteDecimals     bool // it compares decimals in byte arrays as unsigned
	BadVariableDecimals bool // it cannot compare decimals of different lengths
	BadByteArrayChunks  bool // it forgets a chunk's bounds at a page that holds an empty value
	BadFloatChunks      bool // it leaves a page that holds a NaN out of its chunk's bounds
	LowNullCounts       bool
	HighNullCounts      bool // it may give each page its chunk's count, and marks any page without bounds as null
	UnroundedMaxima     bool // it cuts a long maximum short without rounding it up
	BadPageIndex        bool
	BadBloomFilters     bool
	BadNarrowBloom      bool // it hashes 8- and 16-bit integers at that width
}

// cutVersion splits "parquet-mr version 1.8.1 (build …)". Without a version, the name is the whole text.
func cutVersion(createdBy string) (name string, major, minor int) {
	const separator = " version "
	for end := range len(createdBy) {
		version, found := strings.CutPrefix(createdBy[end:], separator)
		if !found {
			continue
		}
		majorDigits, rest := scalar.CutDigits(strings.TrimPrefix(version, "v"))
		rest, hasDot := strings.CutPrefix(rest, ".")
		if minorDigits, _ := scalar.CutDigits(rest); majorDigits != "" && hasDot && minorDigits != "" {
			major, _ = strconv.Atoi(majorDigits)
			minor, _ = strconv.Atoi(minorDigits)
			return createdBy[:end], major, minor
		}
	}
	return createdBy, 0, 0
}

// Of returns the quirks of the writer that a footer's created_by names. A writer without a version is
// taken for its oldest one.
func Of(createdBy string) Quirks {
	name, major, minor := cutVersion(createdBy)
	before := func(x, y int) bool { return major < x || major == x && minor < y }
	switch is := func(prefix string) bool { return strings.HasPrefix(name, prefix) }; {
	case is("parquet-mr"):
		return Quirks{
			ShufflesChunks: before(1, 7), SignedOrderOnly: before(1, 10), LowNullCounts: before(1, 10),
			// Page indexes came after these versions, and seeking by one would break the chain of prefixes.
			ChainsPrefixes: before(1, 8), BadPageIndex: before(1, 8),
			PlainLevels: true,
		}
	case is("parquet-cpp"): // Arrow called itself parquet-cpp 1.5.1 until its version 4
		return Quirks{SignedOrderOnly: before(1, 3), BadByteDecimals: before(6, 0), LowNullCounts: before(6, 0), AlwaysCompresses: before(3, 0)}
	case is("parquet-rs"):
		return Quirks{BadNarrowBloom: true, BadVariableDecimals: true}
	case is("Polars"):
		return Quirks{BadByteDecimals: true, BadFloatChunks: true, HighNullCounts: true}
	case is("ClickHouse"):
		return Quirks{BadDecimals: before(26, 0)}
	case is("hyparquet"):
		return Quirks{BadDecimals: true, CountsBooleans: true}
	case createdBy == "parquet-go version latest": // xitongsys/parquet-go
		return Quirks{BadPageIndex: true, LowNullCounts: true}
	case name == "parquet-go": // arrow-go
		return Quirks{BadBloomFilters: before(18, 5)}
	case strings.Contains(name, "/parquet-go"): // segmentio's, and its successor
		return Quirks{UnroundedMaxima: true, BadByteArrayChunks: before(0, 23)}
	default:
		return Quirks{}
	}
}
