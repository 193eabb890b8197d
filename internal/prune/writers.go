package prune

import (
	"regexp"
	"strconv"
	"strings"
)

// habits are the ways in which a writer's metadata is known to be wrong.
type habits struct {
	signedOrderOnly bool // it compares unsigned integers and bytes as signed
	badDecimals     bool
	badByteDecimals bool // it compares decimals in byte arrays as unsigned
	lowNullCounts   bool
	unroundedMaxima bool // it cuts a long maximum short without rounding it up
	badPageIndex    bool
	badBloomFilters bool
	badNarrowBloom  bool // it hashes 8- and 16-bit integers at that width
}

var versionSyntax = regexp.MustCompile(`^(.*?) version v?(\d+)\.(\d+)`)

// habitsOf reads a footer's created_by. A writer without a version counts as its oldest.
func habitsOf(createdBy string) habits {
	name, major, minor := createdBy, 0, 0
	if m := versionSyntax.FindStringSubmatch(createdBy); m != nil {
		name = m[1]
		major, _ = strconv.Atoi(m[2])
		minor, _ = strconv.Atoi(m[3])
	}
	before := func(x, y int) bool { return major < x || major == x && minor < y }
	switch is := func(prefix string) bool { return strings.HasPrefix(name, prefix) }; {
	case is("parquet-mr"):
		return habits{signedOrderOnly: before(1, 10)}
	case is("parquet-cpp"):
		return habits{signedOrderOnly: before(1, 3), badByteDecimals: before(6, 0), lowNullCounts: before(6, 0)}
	case is("parquet-rs"):
		return habits{badNarrowBloom: true}
	case is("Polars"):
		return habits{badByteDecimals: true}
	case is("ClickHouse"):
		return habits{badDecimals: before(26, 0)}
	case is("hyparquet"):
		return habits{badDecimals: true}
	case createdBy == "parquet-go version latest": // xitongsys/parquet-go
		return habits{badPageIndex: true, lowNullCounts: true}
	case name == "parquet-go": // arrow-go
		return habits{badBloomFilters: before(18, 5)}
	default:
		return habits{unroundedMaxima: strings.Contains(name, "/parquet-go")} // segmentio's, and its successor
	}
}
