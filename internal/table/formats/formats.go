// Package formats recognises a table by its log, and opens it in the right format.
package formats

import (
	"context"
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/delta"
	"github.com/parqvec/parqvec/internal/table/iceberg"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/table/sink"
)

// A format is a kind of table with a log.
type format struct {
	open dataset.Format
	// history is nil if the log has neither versions nor a schema.
	history func(context.Context, dataset.Request) ([]dataset.Version, error)
}

var byLogFolder = map[string]format{
	delta.LogFolder:   {delta.Open, delta.History},
	iceberg.LogFolder: {iceberg.Open, iceberg.History},
	sink.LogFolder:    {open: sink.Open},
}

// These formats open one kind of table, and nothing else.
var (
	Delta   dataset.Format = byLogFolder[delta.LogFolder].openChecked
	Iceberg dataset.Format = byLogFolder[iceberg.LogFolder].openChecked
)

// Detect returns a format that opens a table by its log if it has one, and otherwise by plain.
func Detect(plain dataset.Format) dataset.Format {
	return func(ctx context.Context, r dataset.Request) (dataset.Index, error) {
		f, isTable, err := recognise(ctx, &r)
		switch {
		case err != nil:
			return nil, err
		case isTable:
			return f.openChecked(ctx, r)
		case r.Past.IsSet():
			return nil, errNoPast(&r)
		default:
			return plain(ctx, r)
		}
	}
}

// History returns the versions of a table, the oldest first.
func History(ctx context.Context, r dataset.Request) ([]dataset.Version, error) {
	f, _, err := recognise(ctx, &r)
	if err != nil {
		return nil, err
	}
	if f.history == nil {
		return nil, errNoPast(&r)
	}
	return f.history(ctx, r)
}

func recognise(ctx context.Context, r *dataset.Request) (f format, isTable bool, err error) {
	if len(r.Paths) != 1 || r.Listing.IgnoreTableLogs {
		return f, false, nil
	}
	if iceberg.IsMetadataFile(r.Paths[0]) {
		return byLogFolder[iceberg.LogFolder], true, nil
	}
	folder, err := listing.FindLog(ctx, r.FS, r.Paths[0], r.Listing.Workers)
	f, isTable = byLogFolder[folder]
	return f, isTable, err
}

func errNoPast(r *dataset.Request) error {
	return fmt.Errorf("%s has no history: only the folder of a Delta or an Iceberg table has one", r.Paths[0])
}

func (f format) openChecked(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	switch {
	case len(r.Paths) != 1:
		return nil, errors.New("a table has one path: its folder")
	case r.Listing.NameGlob != "" || r.Listing.BasePath != "":
		return nil, fmt.Errorf("the log of %s says which files it has, so it takes no pathGlobFilter and no basePath", r.Paths[0])
	case f.history == nil && r.Past.IsSet():
		return nil, errNoPast(&r)
	case f.history != nil && r.Schema != nil && len(r.Schema.Fields) > 0:
		return nil, fmt.Errorf("the log of %s has its schema, so it takes none from the user", r.Paths[0])
	}
	index, err := f.open(ctx, r)
	if err != nil {
		return nil, err
	}
	return &reopening{table: index.Table(), index: index, open: f.open, request: r}, nil
}
