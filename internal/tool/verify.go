package tool

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/render"
	"github.com/parqvec/parqvec/reader"
)

// Verify prints a line for each fault of each file, or else that the file is sound. Any fault makes it fail.
func Verify(ctx context.Context, w io.Writer, paths []string, limits limit.Limits) error {
	numFaults, numFaulty := 0, 0
	for _, path := range paths {
		before := numFaults
		for fault := range faultsOf(ctx, path, limits) {
			numFaults++
			if _, err := fmt.Fprintln(w, render.Printable(fault.Error())); err != nil {
				return err
			}
		}
		if numFaults > before {
			numFaulty++
		} else if _, err := fmt.Fprintf(w, "%s: ok\n", render.Printable(shown(path))); err != nil {
			return err
		}
	}
	if numFaults > 0 {
		return fmt.Errorf("%s in %d of %s", counted(numFaults, "fault"), numFaulty, counted(len(paths), "file"))
	}
	return nil
}

// faultsOf counts a failure to open as a fault, so that the other files are still checked.
func faultsOf(ctx context.Context, path string, limits limit.Limits) iter.Seq[error] {
	return func(yield func(error) bool) {
		err := withFile(ctx, path, limits, func(f *reader.File) error {
			f.Verify(ctx)(yield)
			return nil
		})
		if err != nil {
			yield(err)
		}
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
