package tool

import (
	"context"
	"io"
	"sync"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/aggregate"
	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/vector"
)

// A Style says how to print a result.
type Style struct {
	Format string // text, jsonl, json or csv
	Width  int    // of the terminal, or 0 if there is none
}

// Stats prints the statistics of each column.
func (s Scan) Stats(ctx context.Context, w io.Writer, style Style) error {
	stats, err := aggregateScan(ctx, s, aggregate.NewStats)
	if err != nil {
		return err
	}
	summaries, err := stats.Summaries()
	switch {
	case err != nil:
		return err
	case style.Format == "text":
		return writeStatsTable(w, summaries, style.Width)
	case style.Format == "json":
		return asJSONArray(w, func(w io.Writer) error { return writeStatsJSON(w, summaries) })
	default:
		return writeStatsJSON(w, summaries)
	}
}

// CountBy prints the number of rows in each of the top largest groups.
func (s Scan) CountBy(ctx context.Context, w io.Writer, by []string, top int, style Style) error {
	if err := s.checkColumns(ctx); err != nil {
		return err
	}
	s.Options.Columns = by
	s, err := s.ResolveColumns(ctx)
	if err != nil {
		return err
	}
	if s.Options.Columns == nil {
		s.Options.Columns = []string{}
	}
	groups, err := aggregateScan(ctx, s, func(schema *vector.Schema) (*aggregate.Groups, error) {
		return aggregate.NewGroups(schema, s.Options.Columns)
	})
	if err != nil {
		return err
	}
	schema, rows := groups.Schema(), groups.Largest(top)
	writeLines := func(w io.Writer) error {
		return export.WriteJSON(w, schema, rows, export.JSONOptions{Threads: s.Options.Threads})
	}
	switch style.Format {
	case "jsonl":
		return writeLines(w)
	case "json":
		return asJSONArray(w, writeLines)
	case "csv":
		return export.WriteCSV(w, schema, rows, export.CSVOptions{Threads: s.Options.Threads, EscapeControls: style.Width > 0})
	default:
		return writeGroupsTable(w, schema, rows, groups.NumRows(), style.Width)
	}
}

// An aggregator sums up batches, and takes in the result of another worker.
type aggregator[T any] interface {
	Add(*vector.Batch) error
	Merge(T) error
}

// aggregateScan runs the scan with an aggregator for each worker, and merges them.
func aggregateScan[T aggregator[T]](ctx context.Context, s Scan, start func(*vector.Schema) (T, error)) (total T, err error) {
	var byWorker sync.Map
	s.Options.KeepDictionaries = true
	err = s.forEach(batchdata.AcceptDictionaries(ctx), func(batch *vector.Batch, worker int) error {
		part, ok := byWorker.Load(worker)
		if !ok {
			var err error
			if part, err = start(batch.Schema()); err != nil {
				return err
			}
			byWorker.Store(worker, part)
		}
		return part.(T).Add(batch)
	})
	hasRows := false
	for _, part := range byWorker.Range {
		if !hasRows {
			total, hasRows = part.(T), true
		} else if err == nil {
			err = total.Merge(part.(T))
		}
	}
	if err != nil || hasRows {
		return total, err
	}
	err = s.quiet().withBatches(ctx, func(schema *vector.Schema, _ batches) (err error) {
		total, err = start(schema)
		return err
	})
	return total, err
}
