package tool

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/cmd/parqvec/internal/thriftdump"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/reader"
)

// Meta prints what each file's footer says, for people. For a dataset or a table, a summary comes first.
func (in Input) Meta(ctx context.Context, w io.Writer, onlySummary bool) error {
	files, err := in.files(ctx)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	isDataset := len(files) > 1 || files[0] != in.Paths[0]
	if isDataset || onlySummary {
		// Without onlySummary, an unreadable file fails the command when its turn comes.
		if err := in.summarize(ctx, report{out}, files); onlySummary {
			return cmp.Or(err, out.Flush())
		}
		fmt.Fprintln(out)
	}
	return describeEach(ctx, out, files, isDataset, func(path string) error { return in.withFile(ctx, path, report{out}.file) })
}

// MetaJSON prints what each file's footer says, as a JSON object.
func (in Input) MetaJSON(ctx context.Context, w io.Writer) error {
	files, err := in.files(ctx)
	if err != nil {
		return err
	}
	return eachFile(ctx, files, func(ctx context.Context, _ int, path string) error {
		return in.withFile(ctx, path, func(f *reader.File) error {
			footer, err := newFooterJSON(shown(path), f)
			if err != nil {
				return err
			}
			return render.WriteIndented(w, footer)
		})
	})
}

// RawMeta prints the Thrift fields of each file's footer, even if the reader refuses the file.
func (in Input) RawMeta(ctx context.Context, w io.Writer) error {
	files, err := in.files(ctx)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	return describeEach(ctx, out, files, len(files) > 1, func(path string) error {
		return in.withSource(ctx, path, func(source reader.Source) error {
			tail, err := fetch.ReadFooter(ctx, source, 0, in.Limits)
			if err == nil && tail.Encrypted {
				tail.Footer, _, err = crypt.OpenFooter(ctx, tail.Footer, crypt.Options(in.Decryption))
			}
			if err == nil {
				err = thriftdump.Write(out, tail.Footer)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", shown(path), err)
			}
			return nil
		})
	})
}

// describeEach calls describe with each file. out keeps a failed write, so describe need not check for one.
func describeEach(ctx context.Context, out *bufio.Writer, files []string, withHeadings bool, describe func(path string) error) error {
	return eachFile(ctx, files, func(_ context.Context, i int, path string) error {
		if i > 0 {
			fmt.Fprintln(out)
		}
		if withHeadings {
			fmt.Fprintf(out, "==> %s <==\n", render.Printable(shown(path)))
		}
		return cmp.Or(describe(path), out.Flush())
	})
}
