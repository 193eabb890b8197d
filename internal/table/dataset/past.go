package dataset

import (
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
