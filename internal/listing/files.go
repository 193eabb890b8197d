package listing

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/filter"
)

// Files returns the data files that are not empty and whose partition values pass keep,
// in byte order of their paths. keep names only partition columns, and may be nil. No
// directory is listed that keep rules out by the values in its path.
//
// numPartitions counts the directories with data that passed. It is 0 without partition columns.
func (x *Index) Files(ctx context.Context, keep *filter.Predicate) (files []File, numPartitions int, err error) {
	w, err := x.newWalk(keep)
	if err != nil {
		return nil, 0, err
	}
	w.toTheEnd = true
	if err := w.listAhead(ctx, x.roots); err != nil {
		return nil, 0, err
	}
	for {
		file, ok, err := w.next(ctx)
		if err != nil {
			return nil, 0, err
		}
		if !ok {
			return files, len(w.partitions), nil
		}
		if file.Size > 0 {
			files = append(files, file)
		}
	}
}

// SchemaFiles yields the files whose footers give the schema, empty ones too, and lists
// no further than the caller goes. An error is the last thing that it yields.
//
// To merge, the order is the data files by path, each _metadata, and each _common_metadata.
// Otherwise it is _common_metadata, _metadata and the data files, and the first that can be
// read is the one to use. Then summaries are sought only on the way to the first data file
// and, if there are no partitions, in each root.
func (x *Index) SchemaFiles(ctx context.Context, merge bool) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		if err := x.yieldSchemaFiles(ctx, merge, func(f File) bool { return yield(f, nil) }); err != nil {
			yield(File{}, err)
		}
	}
}

func (x *Index) yieldSchemaFiles(ctx context.Context, merge bool, yield func(File) bool) error {
	w, err := x.newWalk(nil)
	if err != nil {
		return err
	}
	file, ok, err := w.next(ctx)
	if err != nil {
		return err
	}
	if !merge {
		if x.model == nil {
			for _, root := range x.roots {
				if err := x.fill(ctx, root); err != nil {
					return err
				}
				w.noteSummaries(root)
			}
		}
		if !yieldSummaries(w.summaries, yield, commonSummary, fullSummary) {
			return nil
		}
	}
	for ok {
		if !yield(file) {
			return nil
		}
		if file, ok, err = w.next(ctx); err != nil {
			return err
		}
	}
	if merge {
		yieldSummaries(w.summaries, yield, fullSummary, commonSummary)
	}
	return nil
}

// yieldSummaries yields those with each name in turn, by path, and reports whether the caller wants more.
func yieldSummaries(summaries []File, yield func(File) bool, names ...string) bool {
	slices.SortFunc(summaries, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	for _, name := range names {
		for i, file := range summaries {
			repeated := i > 0 && file.Path == summaries[i-1].Path
			if path.Base(file.Path) == name && !repeated && !yield(file) {
				return false
			}
		}
	}
	return true
}
