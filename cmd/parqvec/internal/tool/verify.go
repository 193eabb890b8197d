package tool

import (
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
)

// Verify prints a line for each fault of each file, or else that the file is sound. Any fault makes it fail.
func (in Input) Verify(ctx context.Context, w io.Writer) error {
	paths, err := in.files(ctx)
	if err != nil {
		return err
	}
	numFaults, numFaulty := 0, 0
	err = eachFile(ctx, paths, func(ctx context.Context, _ int, path string) error {
		before := numFaults
		for fault := range in.faultsOf(ctx, path) {
			numFaults++
			if _, err := fmt.Fprintln(w, render.Printable(fault.Error())); err != nil {
				return err
			}
		}
		if numFaults > before {
			numFaulty++
			return nil
		}
		_, err := fmt.Fprintf(w, "%s: ok\n", render.Printable(shown(path)))
		return err
	})
	if err == nil && numFaults > 0 {
		return fmt.Errorf("%s in %d of %s", counted(numFaults, "fault"), numFaulty, counted(len(paths), "file"))
	}
	return err
}

// faultsOf counts a failure to open as a fault, so that the other files are still checked.
func (in Input) faultsOf(ctx context.Context, path string) iter.Seq[error] {
	return func(yield func(error) bool) {
		err := in.withFile(ctx, path, func(f *reader.File) error {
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
