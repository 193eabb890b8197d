package tool

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/fetch"
	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/internal/render"
	"github.com/parqvec/parqvec/internal/thriftdump"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
)

// Files replaces each directory or glob among the paths with the files of that dataset.
func Files(ctx context.Context, paths []string, warn func(scanexec.Skipped)) (files []string, err error) {
	opts := listing.Options{Report: func(path, reason string) { warn(scanexec.Skipped{Path: path, Reason: reason}) }}
	for _, path := range paths {
		if isFile(ctx, path) {
			files = append(files, path)
			continue
		}
		fsys, roots, err := storageOf(path)
		if err != nil {
			return nil, err
		}
		index, err := listing.New(ctx, fsys, roots, opts)
		if err != nil {
			return nil, err
		}
		found, _, err := index.Files(ctx, nil)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no Parquet file to read in %s", path)
		}
		for _, file := range found {
			files = append(files, file.Path)
		}
	}
	return files, nil
}

// Meta prints what each file's footer says, for people.
func Meta(ctx context.Context, w io.Writer, paths []string, limits limit.Limits) error {
	return describeEach(w, paths, func(out *bufio.Writer, path string) error {
		return withFile(ctx, path, limits, report{out}.file)
	})
}

// RawMeta prints the Thrift fields of each file's footer, even if the reader refuses the file.
func RawMeta(ctx context.Context, w io.Writer, paths []string, limits limit.Limits) error {
	return describeEach(w, paths, func(out *bufio.Writer, path string) error {
		return withSource(ctx, path, func(source reader.Source) error {
			if err := dumpFooter(ctx, out, source, limits); err != nil {
				return fmt.Errorf("%s: %w", shown(path), err)
			}
			return nil
		})
	})
}

func dumpFooter(ctx context.Context, w io.Writer, source reader.Source, limits limit.Limits) error {
	tail, err := fetch.ReadFooter(ctx, source, 0, limits)
	if err != nil {
		return err
	}
	return thriftdump.Write(w, tail.Footer)
}

// describeEach puts a heading over each file if there are several. The buffer
// that describe gets keeps a failed write, so describe need not check for one.
func describeEach(w io.Writer, paths []string, describe func(out *bufio.Writer, path string) error) error {
	out := bufio.NewWriter(w)
	for i, path := range paths {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if len(paths) > 1 {
			fmt.Fprintf(out, "==> %s <==\n", render.Printable(shown(path)))
		}
		if err := cmp.Or(describe(out, path), out.Flush()); err != nil {
			return err
		}
	}
	return nil
}
