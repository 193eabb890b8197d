// Package spark runs scans, and Go code over their batches, on the executors of a Spark cluster.
//
// A worker is a program that calls [Worker.Main]. The connector in the folder
// java ships it to the executors, and runs it once for each split:
//
//	spark.read.format("parqvec").option("binary", "./worker").load("/data/sales")
//
// The parqvec tool is a worker without a Transform. docs/spark.md has the set-up.
package spark

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Worker reads a dataset for Spark, and may transform it. The zero value passes the rows on unchanged.
type Worker struct {
	// Columns and Filter say what Transform reads, as in [reader.Options]. Without Transform they are an error.
	Columns []string
	Filter  *filter.Predicate

	// Transform takes the batches of one split, and passes any number of batches
	// with the schema Output to emit, which does not keep them. Spark pushes no
	// column, filter or limit through it, and may run it again for the same split.
	//
	// If the scan fails, the batches end, emit returns an error, and the task
	// fails whatever Transform returns.
	Transform func(ctx context.Context, batches iter.Seq[*vector.Batch], emit func(*vector.Batch) error) error
	Output    *vector.Schema

	// Decryption, if not nil, gives the keys for the file at path. No key passes through Spark.
	Decryption func(path string) reader.Decryption
}

// Main answers the connector's request, and exits. It keeps standard output for
// itself: what the program prints goes to standard error, and so to Spark's log.
func (w Worker) Main() {
	if len(os.Args) != 2 || os.Args[1] != command {
		fmt.Fprintln(os.Stderr, `This program is run by Spark: name it in the option "binary" of the format parqvec.`)
		os.Exit(2)
	}
	if err := w.serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (w *Worker) serve() error {
	out, err := claimStdout()
	if err != nil {
		return err
	}
	fmt.Fprintln(out, greeting)
	in := bufio.NewReader(os.Stdin)
	r, err := readRequest(in)
	if err != nil {
		return err
	}
	// The connector holds standard input open, so EOF means that it no longer waits for the answer.
	go func() {
		_, _ = in.WriteTo(io.Discard)
		os.Exit(1)
	}()
	return w.answer(context.Background(), r, out)
}

func (w *Worker) answer(ctx context.Context, r *request, out io.Writer) error {
	if err := errors.Join(cpu.CheckCap(), w.check()); err != nil {
		return err
	}
	switch r.Do {
	case "describe":
		return w.describe(ctx, r, json.NewEncoder(out))
	case "plan":
		return w.plan(ctx, r, out)
	case "scan":
		return w.scan(ctx, r, out)
	default:
		return fmt.Errorf("the request %q is unknown", r.Do)
	}
}

func (w *Worker) check() error {
	switch {
	case (w.Transform == nil) != (w.Output == nil):
		return errors.New("a worker needs both Transform and Output, or neither")
	case w.Transform == nil && (w.Columns != nil || w.Filter != nil):
		return errors.New("a worker without Transform takes its columns and filter from Spark")
	default:
		return nil
	}
}
