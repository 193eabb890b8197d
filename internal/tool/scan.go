// Package tool does the work of the parqvec commands. It reads through the
// public API, but for the raw footer, and knows nothing of flags or exit codes.
package tool

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/parqvec/parqvec/internal/render"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Scan reads files one after another. Its offset and limit count across them.
type Scan struct {
	Paths   []string
	Options reader.Options
}

// Cat prints the rows as JSON Lines, each file's with its own schema. The rows
// before an error are printed too.
func (s Scan) Cat(ctx context.Context, w io.Writer) error {
	_, err := s.eachFile(func(f *reader.File, opts reader.Options) (reader.Stats, error) {
		var out *render.JSON
		stats, err := eachBatch(ctx, f, opts, func(batch *vector.Batch) error {
			if out == nil {
				out = render.NewJSON(w, batch.Schema())
			}
			return out.Write(batch)
		})
		if out != nil {
			err = cmp.Or(err, out.Flush())
		}
		return stats, err
	})
	return err
}

// Count prints the number of rows. It decodes only the filter's columns.
func (s Scan) Count(ctx context.Context, w io.Writer) error {
	numRows, err := s.eachFile(func(f *reader.File, opts reader.Options) (reader.Stats, error) {
		if err := checkColumns(ctx, f, opts.Columns); err != nil {
			return reader.Stats{}, err
		}
		// Batches of no column take no memory, so each can be a whole row group.
		opts.Columns, opts.BatchSize = []string{}, math.MaxInt
		return eachBatch(ctx, f, opts, discard)
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, numRows)
	return err
}

func checkColumns(ctx context.Context, f *reader.File, columns []string) error {
	if len(columns) == 0 {
		return nil
	}
	scanner, err := f.Scan(ctx, reader.Options{Columns: columns})
	if err != nil {
		return err
	}
	return scanner.Close()
}

// eachFile calls read with what is left of the offset and the limit, and adds
// up the rows that it returns. It goes on past the limit, which costs a footer
// for each file, so that a wrong path or column never goes unnoticed.
func (s Scan) eachFile(read func(*reader.File, reader.Options) (reader.Stats, error)) (total int64, err error) {
	opts := s.Options
	for _, path := range s.Paths {
		if s.Options.Limit != nil {
			opts.Limit = new(*s.Options.Limit - total)
		}
		err := withFile(path, func(f *reader.File) error {
			stats, err := read(f, opts)
			total += stats.RowsReturned
			opts.Offset -= stats.RowsSkippedByOffset
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return total, nil
}

func withFile(path string, use func(*reader.File) error) error {
	f, err := reader.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return use(f)
}

func eachBatch(ctx context.Context, f *reader.File, opts reader.Options, use func(*vector.Batch) error) (reader.Stats, error) {
	scanner, err := f.Scan(ctx, opts)
	if err != nil {
		return reader.Stats{}, err
	}
	defer scanner.Close()
	for {
		batch, err := scanner.Next()
		if err == io.EOF { //nolint:errorlint // only the bare value is the end
			return scanner.Stats(), nil
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return reader.Stats{}, err
		}
	}
}

func discard(*vector.Batch) error { return nil }
