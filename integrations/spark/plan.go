package spark

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

var noColumns = new(vector.Schema)

func (w *Worker) describe(ctx context.Context, r *request, out *json.Encoder) error {
	if w.Transform != nil && r.Schema != nil {
		return errors.New("a worker with a function has its own schema, and takes none from the user")
	}
	frame, err := w.load(ctx, r)
	if err != nil {
		return err
	}
	schema, err := w.outputOf(frame)
	if err != nil {
		return err
	}
	return out.Encode(description{sparkSchema{schema}, w.Transform == nil})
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
	splits = repack(splits, r.MaxSplits, r.OpenCost)
	for _, skipped := range frame.Skipped() {
		warn(skipped)
	}
	head := planHead{NumSplits: len(splits)}
	if head.Schema.Schema, err = w.outputOf(frame); err != nil {
		return err
	}
	if w.Transform == nil { // the size of a Transform's output is unknown
		head.SizeInBytes = new(int64(float64(sizeOf(splits)) * cmp.Or(r.CompressionFactor, 1)))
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
		pieces, err := piecesOf(&splits[i])
		if err != nil {
			return err
		}
		fmt.Fprintf(buffered, "%s\n", pieces)
	}
	return buffered.Flush()
}

func sizeOf(splits []scanexec.Split) (size int64) {
	for i := range splits {
		for _, piece := range splits[i].Pieces {
			size += piece.End - piece.Start
		}
	}
	return size
}

func warn(s scanexec.Skipped) { fmt.Fprintf(os.Stderr, "%s: %s\n", s.Path, s.Reason) }

func (w *Worker) outputOf(frame *scanexec.Frame) (*vector.Schema, error) {
	if w.Transform != nil {
		return inSparkTypes(w.Output)
	}
	return inSparkTypes(frame.Schema())
}

// columnsOf returns a file's columns: in Spark's types, unless they go to a Transform.
func (w *Worker) columnsOf(f *reader.File, in inference) *vector.Schema {
	fields := f.Schema().Fields[:f.NumStoredColumns()] // Spark knows nothing of pandas' indexes
	if w.Transform == nil {
		fields = sparkFields(fields)
		if !hasSparkSchema(f) { // Spark takes such a schema as it is
			in.retype(fields)
		}
	}
	return &vector.Schema{Fields: fields}
}

func hasSparkSchema(f *reader.File) bool {
	return slices.ContainsFunc(f.Metadata().KeyValues, func(kv reader.KeyValue) bool {
		return kv.Key == "org.apache.spark.sql.parquet.row.metadata"
	})
}

// load opens the table that the worker reads. Without a Transform its schema is in Spark's types, so the scan converts
// each file as it would for a user's schema.
func (w *Worker) load(ctx context.Context, r *request) (*scanexec.Frame, error) {
	session := scanexec.NewSession()
	if err := session.Register("parquet", w.format(r.Inference)); err != nil {
		return nil, err
	}
	for key, value := range r.Settings {
		if session.Setting(key) == "" {
			continue // a Spark setting that scanexec does not have
		}
		if err := session.Set(key, value); err != nil {
			return nil, err
		}
	}
	opts := scanexec.LoadOptions{Options: r.Options, Decryption: w.Decryption}
	if r.Schema != nil && w.Transform == nil {
		opts.Schema = r.Schema.Schema
	}
	paths, err := r.resolvePaths()
	if err != nil {
		return nil, err
	}
	if opts.FS, err = storageOf(ctx, paths[0]); err != nil {
		return nil, err
	}
	frame, err := session.Load(ctx, opts, paths...)
	if err == nil && !r.IsUTC {
		err = checkZoneless(frame.PartitionSchema())
	}
	if err == nil && opts.Schema != nil && slices.ContainsFunc(frame.Schema().Fields, lacksSparkType) { // see adoptTable
		frame, err = frame.Columns(colpath.Leaves(opts.Schema.Fields)...)
	}
	if err == nil && w.Filter != nil {
		frame, err = frame.Where(w.Filter)
	}
	if err == nil && w.Columns != nil {
		frame, err = frame.Columns(w.Columns...)
	}
	return frame, err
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

// checkZoneless refuses the one value that depends on the session's time zone: a timestamp in a directory's name.
func checkZoneless(partitions *vector.Schema) error {
	for _, field := range partitions.Fields {
		if field.Type.Kind == vector.KindTimestamp && field.Type.UTC {
			return fmt.Errorf("the partition column %q would be read in UTC: set spark.sql.session.timeZone to that, "+
				"or give a schema in which it is timestamp_ntz", field.Name)
		}
	}
	return nil
}
