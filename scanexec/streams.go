package scanexec

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A streamRelation is a table of files that cannot be split, so each file is one partition.
type streamRelation struct {
	schema *vector.Schema
	fs     storage.FS
	index  dataset.Index
}

func newStreamRelation(ctx context.Context, schema *vector.Schema, request Request) (streamRelation, error) {
	o := optionReader{request: request}
	wanted := dataset.Request{FS: request.FS, Paths: request.Paths, Schema: schema, Listing: o.listing(), MergeSchema: true}
	wanted.Listing.NoPartitions = true
	if err := o.finish(); err != nil {
		return streamRelation{}, err
	}
	index, err := dataset.OpenFolders(ctx, wanted)
	return streamRelation{schema, request.FS, index}, err
}

func (r streamRelation) Schema() *vector.Schema { return r.schema }

func (r streamRelation) SizeInBytes(ctx context.Context) (int64, error) {
	files, err := r.index.Files(ctx, nil)
	return totalSize(files), err
}

func (r streamRelation) withNewListing(report func(Skipped)) streamRelation {
	r.index = r.index.(dataset.Relister).Relist(reportTo(report))
	return r
}

// slowReadSize is the read size for remote files: large enough that a request's latency is small beside its transfer time.
const slowReadSize = 8 << 20

// read calls use with the bytes of a file.
func (r streamRelation) read(ctx context.Context, file dataset.File, use func(io.Reader) error) error {
	source, err := r.fs.Open(ctx, file.Path, file.Version)
	if err != nil {
		return err
	}
	defer closeSource(source)
	var stream io.Reader = io.NewSectionReader(boundSource{ctx, source}, 0, file.Size)
	if _, isSlow := source.(reader.ParallelSource); isSlow {
		stream = bufio.NewReaderSize(stream, int(min(file.Size, slowReadSize)))
	}
	if err := use(stream); err != nil {
		return fmt.Errorf("%s: %w", file.Path, err)
	}
	return nil
}

// A boundSource is an io.ReaderAt for which a file that has shrunk is an error, not an early end.
type boundSource struct {
	ctx    context.Context
	source reader.Source
}

func (b boundSource) ReadAt(p []byte, offset int64) (int, error) {
	if err := fetch.ReadFull(b.ctx, b.source, p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}
