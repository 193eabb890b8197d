package deletes

import (
	"context"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A File is a delete file of an Iceberg table, in Parquet.
type File struct {
	Path     string `json:"path"`
	NumRows  int64  `json:"rows,omitempty"`
	Sequence int64  `json:"sequence,omitempty"`
}

// open checks the number of rows and not the size: tools that copy a table rewrite its delete files, and keep their old sizes.
func (f File) open(ctx context.Context, files storage.FS, limits limit.Limits) (*reader.File, error) {
	source, err := files.Open(ctx, f.Path, "")
	if err != nil {
		return nil, err
	}
	file, err := reader.OpenSource(ctx, source, reader.OpenOptions{Name: f.Path, Limits: reader.Limits(limits)})
	if closer, ok := source.(io.Closer); ok && err != nil {
		closer.Close()
	}
	if err == nil && f.NumRows != 0 && file.NumRows() != f.NumRows {
		defer file.Close()
		return nil, fmt.Errorf("%w: it has %d rows, and the table says %d", reader.ErrChanged, file.NumRows(), f.NumRows)
	}
	return file, err
}

// addFile adds the positions that a file of position deletes has for a data file.
func (p *Positions) addFile(ctx context.Context, files storage.FS, deletes File, dataPath string) error {
	f, err := deletes.open(ctx, files, p.limits)
	if err != nil {
		return err
	}
	defer f.Close()
	for batch, err := range f.Batches(ctx, reader.Options{Columns: []string{"pos"}, Filter: filter.Eq("file_path", dataPath), Threads: 1}) {
		if err != nil {
			return err
		}
		positions, err := vector.Values[int64](batch.Column(0))
		if err != nil || batch.Column(0).NullCount() > 0 {
			return errs.Corrupt("the positions in %s are not all int64", deletes.Path)
		}
		for _, position := range positions {
			if err := p.add(position); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Positions) add(position int64) error {
	if position < 0 || position >= min(p.numRows, 64*int64(len(p.deleted))) {
		if err := p.reach(uint64(position)); err != nil {
			return err
		}
	}
	p.deleted[position/64] |= 1 << (position % 64)
	return nil
}
