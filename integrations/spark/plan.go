package spark

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/colpath"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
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
	if err := checkZone(ctx, r, frame); err != nil {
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
	for _, skipped := range frame.Skipped() {
		warn(skipped)
	}
	head := planHead{NumSplits: len(splits)}
	if head.Schema.Schema, err = w.outputOf(frame); err != nil {
		return err
	}
	if w.Transform == nil { // what a function makes of its input, nobody can tell
		head.SizeInBytes = new(sizeOf(splits))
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

// load opens what the worker reads. Without a function that is the table in Spark's
// types, so that the scan converts each file as it would to any user's schema.
func (w *Worker) load(ctx context.Context, r *request) (*scanexec.Frame, error) {
	session := scanexec.NewSession()
	for key, value := range r.Settings {
		if session.Setting(key) == "" {
			continue // one of Spark's that means nothing here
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

// checkZone refuses the one value that depends on the session's time zone: a timestamp in a directory's name.
func checkZone(ctx context.Context, r *request, frame *scanexec.Frame) error {
	if r.IsUTC {
		return nil
	}
	splits, err := frame.Splits(ctx)
	if err != nil || len(splits) == 0 {
		return err
	}
	for _, field := range splits[0].Schema.Fields {
		if field.Type.Kind == vector.KindTimestamp && field.Type.UTC && slices.Contains(splits[0].PartitionColumns, field.Name) {
			return fmt.Errorf("the partition column %q would be read in UTC: set spark.sql.session.timeZone to that, "+
				"or give a schema in which it is timestamp_ntz", field.Name)
		}
	}
	return nil
}

func isS3(path string) bool {
	return strings.HasPrefix(path, "s3://") || strings.HasPrefix(path, "s3a://")
}

func storageOf(ctx context.Context, path string) (storage.FS, error) {
	if isS3(path) {
		return s3.New(ctx, s3.Options{})
	}
	return storage.Local(), nil
}

// resolvePaths makes local paths absolute, since an executor has another working directory.
func (r *request) resolvePaths() (paths []string, err error) {
	if len(r.Paths) == 0 {
		return nil, errors.New("no path was given")
	}
	for _, path := range r.Paths {
		if isS3(path) != isS3(r.Paths[0]) {
			return nil, errors.New("the paths must be all local or all S3")
		}
		if path, err = resolve(path); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	for key, path := range r.Options {
		if strings.EqualFold(key, "basePath") {
			r.Options[key], err = resolve(path)
		}
	}
	return paths, err
}

func resolve(path string) (string, error) {
	if isS3(path) {
		return path, nil
	}
	if strings.HasPrefix(path, "file:///") || strings.HasPrefix(path, "file:/") && !strings.HasPrefix(path, "file://") {
		path = strings.TrimPrefix(path, "file:") // as in Hadoop, the rest has no escapes
	} else if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return "", fmt.Errorf("the scheme %q is unsupported: a worker reads S3, or paths that all executors see", scheme)
	}
	return filepath.Abs(path)
}
