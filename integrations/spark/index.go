package spark

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func (w *Worker) format(in inference) dataset.Format {
	return func(ctx context.Context, r dataset.Request) (dataset.Index, error) { return w.open(ctx, r, in) }
}

// open finds the files, partitions and schema that spark.read.parquet does. scanexec's
// own rules would find more, but a query must give the same result with the format parqvec as with parquet.
func (w *Worker) open(ctx context.Context, r dataset.Request, in inference) (dataset.Index, error) {
	r.SchemaOf = func(f *reader.File) *vector.Schema { return w.columnsOf(f, in) }
	var found *allFiles
	logged, err := openLog(ctx, r)
	switch {
	case errors.Is(err, errNoLog):
		found, err = listAll(ctx, r)
	case err == nil && logged.Table().Log != nil:
		return w.adoptTable(logged, r)
	case err == nil:
		found, err = listCommitted(ctx, logged, r)
	}
	if err != nil {
		return nil, err
	}
	return found.index(ctx, r, in)
}

func (all *allFiles) index(ctx context.Context, r dataset.Request, in inference) (_ dataset.Index, err error) {
	x := new(dataset.List)
	if x.All, x.Partitioning, err = all.partition(r, in); err != nil {
		return nil, err
	}
	stored := r.Schema
	if stored == nil {
		if stored, err = inferSchema(ctx, r, x.All, all.summaries); err != nil {
			return nil, err
		}
	}
	x.Described = dataset.NewTable(adapt.Nullable(stored), x.Partitioning, all.roots)
	return x, nil
}

// allFiles is everything below a load's paths.
type allFiles struct {
	roots     []string
	files     []rootedFile // by path
	summaries []rootedFile
}

type rootedFile struct {
	listing.File
	root string // the directory that a path or a glob names, or the one in which the file is named
}

func listAll(ctx context.Context, r dataset.Request) (*allFiles, error) {
	all := new(allFiles)
	r.Listing.NoPartitions = true
	for _, pattern := range r.Paths {
		elements := strings.Split(pattern, "/")
		for i := range elements {
			if elements[i] == "**" {
				elements[i] = "*" // in Hadoop's globs, ** matches one level
			}
		}
		tree, err := listing.New(ctx, r.FS, []string{strings.Join(elements, "/")}, r.Listing)
		if err != nil {
			return nil, err
		}
		files, err := tree.Files(ctx, nil)
		if err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file listing.File) bool { return file.Size == 0 })
		summaries, err := tree.Summaries(ctx)
		if err != nil {
			return nil, err
		}
		all.roots = append(all.roots, tree.Roots()...)
		all.files = append(all.files, withRoots(files, tree.Roots())...)
		all.summaries = append(all.summaries, withRoots(summaries, tree.Roots())...)
	}
	slices.SortStableFunc(all.files, byPath)
	return all, nil
}

func byPath(a, b rootedFile) int { return strings.Compare(a.Path, b.Path) }

func withRoots(files []listing.File, roots []string) []rootedFile {
	isRoot := map[string]bool{}
	for _, root := range roots {
		isRoot[root] = true
	}
	rooted := make([]rootedFile, len(files))
	for i, file := range files {
		root := dirOf(file.Path)
		for !isRoot[file.Path] && !isRoot[root] && root != "" {
			root = dirOf(root)
		}
		rooted[i] = rootedFile{file, root}
	}
	return rooted
}

// dirOf takes an absolute path or a URL. Unlike path.Dir, it keeps the two slashes of s3://.
func dirOf(name string) string { return name[:max(0, strings.LastIndex(name, "/"))] }

// inferSchema reads one footer: that of a summary file, or else of the first file. A merge reads all, with the summaries last.
func inferSchema(ctx context.Context, r dataset.Request, files []listing.File, summaries []rootedFile) (*vector.Schema, error) {
	byName := map[string][]listing.File{}
	for _, summary := range summaries {
		name := path.Base(summary.Path)
		byName[name] = append(byName[name], summary.File)
	}
	common, full := byName[listing.CommonSummary], byName[listing.FullSummary]
	if r.MergeSchema {
		return r.InferSchema(ctx, slices.Concat(files, full, common), r.SchemaOf)
	}
	for _, file := range slices.Concat(common, full, files) {
		if schema, err := r.InferSchema(ctx, []listing.File{file}, r.SchemaOf); !errors.Is(err, dataset.ErrNoSchema) {
			return schema, err
		}
	}
	return r.InferSchema(ctx, nil, r.SchemaOf)
}
