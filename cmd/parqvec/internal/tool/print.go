package tool

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// CatJSON prints the rows as JSON Lines. The rows before an error are printed too.
func (s Scan) CatJSON(ctx context.Context, w io.Writer) error {
	return s.withBatches(ctx, func(schema *vector.Schema, seq batches) error {
		return export.WriteJSON(w, schema, seq, export.JSONOptions{Threads: s.Options.Threads})
	})
}

// CatCSV prints a header and the rows as CSV. The rows before an error are printed too.
func (s Scan) CatCSV(ctx context.Context, w io.Writer, opts export.CSVOptions) error {
	opts.Threads = s.Options.Threads
	return s.withBatches(ctx, func(schema *vector.Schema, seq batches) error { return export.WriteCSV(w, schema, seq, opts) })
}

// CatArrow writes the rows as an Arrow IPC stream. The rows before an error are written too.
func (s Scan) CatArrow(ctx context.Context, w io.Writer, opts arrow.Options) error {
	s.flatBatchSize = 8192 // a record costs far more than a batch, here and in the program that reads it
	return s.withBatches(ctx, func(schema *vector.Schema, seq batches) error {
		return arrow.WriteStream(w, schema, seq, opts)
	})
}

// CatUnsafeRows writes the rows as a stream of UnsafeRows. The rows before an error are written too.
func (s Scan) CatUnsafeRows(ctx context.Context, w io.Writer) error {
	return s.withBatches(ctx, func(schema *vector.Schema, seq batches) error {
		projection, err := rowconv.NewProjection(schema)
		if err != nil {
			return err
		}
		out := rowconv.NewWriter(w)
		err = cmp.Or(each(seq, func(batch *vector.Batch) error { return each(projection.Rows(batch), out.Write) }), out.Flush())
		if err != nil {
			_, _ = io.WriteString(w, unfinishedRow) // the first error says more
		}
		return err
	})
}

// unfinishedRow is a length without its row. The stream has no end marker, so
// this is written after an error to make the consumer fail too.
const unfinishedRow = "\x00\x00\x00\x08"

// A Layout says how [Scan.Show] prints rows.
type Layout = sparktext.Layout

// Show prints the first rows as Spark's table.
func (s Scan) Show(ctx context.Context, w io.Writer, layout Layout) error {
	// One extra row tells whether there are more. A filtered scan gets no limit, which would cost it its parallel workers.
	if enough := int64(layout.Rows) + 1; s.Options.Filter == nil && (s.Options.Limit == nil || *s.Options.Limit > enough) {
		s.Options.Limit = &enough
	}
	return s.withBatches(ctx, func(schema *vector.Schema, seq batches) error { return layout.Show(w, schema, seq) })
}

// Count prints the number of rows. It decodes only the filter's columns.
func (s Scan) Count(ctx context.Context, w io.Writer) error {
	if err := s.checkColumns(ctx); err != nil {
		return err
	}
	// Batches of no column take no memory, so each can be a whole row group.
	s.Options.Columns, s.Options.BatchSize = []string{}, math.MaxInt
	numRows, err := s.consume(ctx, Work{})
	if err == nil {
		_, err = fmt.Fprintln(w, numRows)
	}
	return err
}

func (s Scan) quiet() Scan {
	s.Warn = func(scanexec.Skipped) {}
	return s
}

// Explain prints the plan for the scan's rows. To analyze, it runs the plan first and adds its metrics.
func (s Scan) Explain(ctx context.Context, w io.Writer, batched, analyze bool) error {
	session := scanexec.NewSession()
	if err := session.Set("spark.sql.codegen.wholeStage", strconv.FormatBool(batched)); err != nil {
		return err
	}
	return s.withFrame(ctx, session, func(frame *scanexec.Frame) error {
		plan, err := frame.PlanRows(ctx)
		if err != nil {
			return err
		}
		text := plan.String()
		if analyze {
			if err := each(plan.Rows(ctx), func(rowconv.UnsafeRow) error { return nil }); err != nil {
				return err
			}
			text = plan.Analysis()
		}
		_, err = io.WriteString(w, text)
		return err
	})
}

// Schema prints the columns: one a line, as Spark's tree, or as JSON. The format "" picks the tree for a dataset.
func (s Scan) Schema(ctx context.Context, w io.Writer, format string) error {
	return s.withBatches(ctx, func(schema *vector.Schema, _ batches) (err error) {
		switch {
		case format == "json":
			err = render.WriteIndented(w, schemaJSON{fieldsJSON(schema.Fields)})
		case format == "spark" || format == "" && !s.isOneFile(ctx):
			_, err = io.WriteString(w, sparktext.Tree(schema))
		case len(schema.Fields) > 0:
			_, err = fmt.Fprintln(w, schema)
		}
		return err
	})
}

// ColumnNames returns the scan's columns as a user would type them.
func (s Scan) ColumnNames(ctx context.Context) (names []string, err error) {
	err = s.quiet().withBatches(ctx, func(schema *vector.Schema, _ batches) error {
		for _, field := range schema.Fields {
			names = append(names, colpath.Path{field.Name}.String())
		}
		return nil
	})
	return names, err
}
