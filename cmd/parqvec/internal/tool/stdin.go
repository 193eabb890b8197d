package tool

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/parqvec/parqvec/internal/base/progress"
)

// StdinPath is the path that stands for standard input.
const StdinPath = "-"

// WithStdin calls use with an input whose StdinPath leads to the bytes of stdin.
// Parquet is read from its end, so what comes from a pipe is kept in a temporary file.
func (in Input) WithStdin(ctx context.Context, stdin *os.File, use func(Input) error) error {
	if info, err := stdin.Stat(); err == nil && info.Mode().IsRegular() {
		in.stdin = borrowedFile{stdin}
		return use(in)
	}
	kept, err := os.CreateTemp("", "parqvec-")
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	// An unlinked file cannot outlive the process, however that ends. Windows removes only closed files.
	if err := os.Remove(kept.Name()); err != nil {
		defer os.Remove(kept.Name())
	}
	defer kept.Close()
	if err := copyParquet(ctx, kept, stdin); err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	in.stdin = borrowedFile{kept}
	return use(in)
}

// copyParquet looks at the start first, so that a wrong stream does not fill the disk.
func copyParquet(ctx context.Context, dst io.Writer, src io.Reader) error {
	buffered := bufio.NewReader(src)
	if head, _ := buffered.Peek(4); len(head) == 4 && string(head) != "PAR1" && string(head) != "PARE" {
		return fmt.Errorf("not a Parquet file: it starts with %q", head)
	}
	meter := progress.From(ctx)
	defer meter.Reset()
	for {
		n, err := io.CopyN(dst, buffered, 256<<10)
		meter.Advance(n)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// A borrowedFile ignores Close, so that it stays open for the next
// scan. It is also an fs.FS that opens it for any path.
type borrowedFile struct{ *os.File }

func (borrowedFile) Close() error { return nil }

func (f borrowedFile) Open(string) (fs.File, error) { return f, nil }
