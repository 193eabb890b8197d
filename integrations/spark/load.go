package spark

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// load opens the table that the worker reads. Without a Transform its schema is in Spark's types, so the scan converts
// each file as it would for a user's schema.
func (w *Worker) load(ctx context.Context, r *request) (*scanexec.Frame, error) {
	session, err := r.newSession(func(ctx context.Context, wanted dataset.Request) (dataset.Index, error) {
		return w.open(ctx, r, wanted)
	})
	if err != nil {
		return nil, err
	}
	paths, err := r.resolvePaths()
	if err != nil {
		return nil, err
	}
	opts := scanexec.LoadOptions{Options: maps.Clone(r.Options), Decryption: w.Decryption}
	maps.DeleteFunc(opts.Options, func(name, _ string) bool { return isIndexOption(name) })
	if r.Schema != nil && w.Transform == nil {
		opts.Schema = r.Schema.Schema
	}
	if opts.FS, err = storageOf(ctx, paths[0]); err != nil {
		return nil, err
	}
	frame, err := session.Load(ctx, opts, paths...)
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

// wholeFiles are the settings under which scanexec cuts no file. Spark cuts them, and packs the pieces.
var wholeFiles = map[string]string{
	"spark.sql.files.maxPartitionBytes": strconv.FormatInt(math.MaxInt64, 10),
	"spark.sql.files.minPartitionNum":   "1",
}

func (r *request) newSession(format dataset.Format) (*scanexec.Session, error) {
	session := scanexec.NewSession()
	for _, settings := range []map[string]string{r.Settings, wholeFiles} {
		for key, value := range settings {
			if session.Setting(key) == "" {
				continue // a Spark setting that scanexec does not have
			}
			if err := session.Set(key, value); err != nil {
				return nil, err
			}
		}
	}
	return session, session.Register("parquet", format)
}

// isIndexOption reports whether Spark's file index takes an option that scanexec does not.
func isIndexOption(name string) bool {
	return slices.Contains([]string{"modifiedbefore", "modifiedafter", "timezone", "ignoreinvalidpartitionpaths"}, strings.ToLower(name))
}

func (w *Worker) open(ctx context.Context, r *request, wanted dataset.Request) (dataset.Index, error) {
	if r.Index != nil {
		return r.Index.open(ctx, wanted, func(f *reader.File) *vector.Schema { return w.columnsOf(f, r.Inference) })
	}
	table, err := w.listOrAdopt(ctx, wanted)
	if err != nil {
		return nil, err
	}
	for name := range r.Options {
		if isIndexOption(name) {
			return nil, fmt.Errorf("the log of %s says which files it has, so it takes no option %s", wanted.Paths[0], name)
		}
	}
	if r.IsUTC {
		return table, nil
	}
	return table, checkZoneless(table.Table().Partitions)
}
