package dataset

import (
	"slices"
	"strings"
	"time"
)

// A Past names an earlier state of a table. At most one field is set, and none means the present.
type Past struct {
	Version  *int64 // of a Delta table
	Snapshot *int64 // of an Iceberg table
	Ref      string // a branch or a tag of an Iceberg table
	Time     *time.Time
}

// The names of the user's options for the fields of a [Past].
const (
	VersionOption  = "versionAsOf"
	SnapshotOption = "snapshotId"
	RefOption      = "ref"
	TimeOption     = "timestampAsOf"
)

// IsPastOption reports whether name, in any case, is one of those.
func IsPastOption(name string) bool {
	return slices.ContainsFunc([]string{VersionOption, SnapshotOption, RefOption, TimeOption}, func(option string) bool { return strings.EqualFold(option, name) })
}

// IsSet reports whether p is anything but the present.
func (p Past) IsSet() bool { return p != Past{} }

// A Version is one state in the history of a table. It has the fields of scanexec.TableVersion, which documents them.
type Version struct {
	ID        int64
	Time      time.Time
	Operation string
	IsCurrent bool
}

// WithoutVersion cuts the version off a table's IndexName.
func WithoutVersion(indexName string) string {
	name, _, _ := strings.Cut(indexName, "[")
	return name
}
