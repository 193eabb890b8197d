package spark

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

var noColumns = new(vector.Schema)

func (w *Worker) describe(ctx context.Context, r *request, out *json.Encoder) error {
	if w.Transform != nil && r.Schema != nil {
		return errors.New("a worker with a function has its own schema, and takes none from the user")
	}
	frame, err := w.load(ctx, r)
	if listed, ok := errors.AsType[needsIndexError](err); ok {
		return out.Encode(description{Listing: listed.found, Pushdown: w.Transform == nil})
	}
	if err != nil {
		return err
	}
	schema, err := w.outputOf(frame)
	if err != nil {
		return err
	}
	return out.Encode(description{Schema: &sparkSchema{schema}, Pushdown: w.Transform == nil})
}

func (w *Worker) plan(ctx context.Context, r *request, out io.Writer) error {
	frame, err := w.load(ctx, r)
	if err == nil && w.Transform == nil {
		frame, err = pushDown(frame, r)
	}
	if err != nil {
		return err
	}
	splits, err := frame.Splits(ctx)
	if err != nil {
		return err
	}
	for _, skipped := range frame.Skipped() {
		warn(skipped)
	}
	var head planHead
	if head.Schema.Schema, err = w.outputOf(frame); err != nil {
		return err
	}
	for i := range splits {
		head.NumFiles += len(splits[i].Pieces)
	}
	if len(splits) > 0 {
		head.Common = new(splits[0])
		head.Common.Pieces = nil
	}
	return writePlan(out, head, splits)
}

func writePlan(out io.Writer, head planHead, splits []scanexec.Split) error {
	buffered := bufio.NewWriter(out)
	if err := json.NewEncoder(buffered).Encode(head); err != nil {
		return err
	}
	for i := range splits {
		for _, file := range splits[i].Pieces {
			file.ModTime = file.ModTime.Truncate(time.Millisecond) // Hadoop's precision, for _metadata
			line, err := marshalPiece(file)
			if err != nil {
				return err
			}
			fmt.Fprintf(buffered, "%s\n", line)
		}
	}
	return buffered.Flush()
}

func warn(s scanexec.Skipped) { fmt.Fprintf(os.Stderr, "%s: %s\n", s.Path, s.Reason) }

func (w *Worker) outputOf(frame *scanexec.Frame) (*vector.Schema, error) {
	if w.Transform != nil {
		return inSparkTypes(w.Output)
	}
	return inSparkTypes(frame.Schema())
}

func pushDown(frame *scanexec.Frame, r *request) (_ *scanexec.Frame, err error) {
	if r.Filter != nil {
		frame, err = frame.Where(r.Filter)
	}
	if err == nil && r.Required != nil {
		frame, err = frame.Columns(colpath.Leaves(r.Required.Fields)...)
	}
	if err == nil && r.Limit != nil {
		frame, err = frame.Limit(*r.Limit)
	}
	return frame, err
}
