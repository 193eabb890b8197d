// Package deletes drops the rows that a table has deleted from the batches of its data files.
package deletes

import (
	"context"
	"fmt"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A Set says where to find the deleted rows of one data file. They are read by the scan of that file, so
// that a plan stays small. Its JSON is a part of a split's, and so of a stored format.
type Set struct {
	Vector *Vector `json:"vector,omitempty"`

	// PositionFiles list deleted positions, beside the path of their data file as the table spells it.
	PositionFiles []File `json:"positionFiles,omitempty"`
	DataPath      string `json:"dataPath,omitempty"`

	// Equalities apply as far as they are newer than the data file's sequence number.
	Equalities []Equality `json:"equalities,omitempty"`
	Sequence   int64      `json:"sequence,omitempty"`
}

// Positions are the deleted rows of a file, by their positions from its start.
type Positions struct {
	deleted []uint64 // a bitmap, which may end before the file does
	numRows int64
	limits  limit.Limits

	// finders add the deleted rows within a range. They have been called for the rows that matter up to foundUntil.
	finders    []func(reader.RowRange) error
	foundUntil int64

	kept   []uint64
	picker eval.Picker
}

// Positions reads the deleted positions of a file of numRows. It returns nil if s is nil.
func (s *Set) Positions(ctx context.Context, files storage.FS, limits limit.Limits, numRows int64) (*Positions, error) {
	if s == nil {
		return nil, nil
	}
	p := &Positions{numRows: numRows, limits: limits}
	if s.Vector != nil {
		if err := s.Vector.addTo(ctx, p, files); err != nil {
			return nil, fmt.Errorf("its deletion vector%s: %w", s.Vector.place(), err)
		}
	}
	for _, file := range s.PositionFiles {
		if err := p.addFile(ctx, files, file, s.DataPath); err != nil {
			return nil, fmt.Errorf("its position deletes in %s: %w", file.Path, err)
		}
	}
	return p, nil
}

// reach lengthens the bitmap to hold a position.
func (p *Positions) reach(position uint64) error {
	if position >= uint64(p.numRows) {
		return errs.Corrupt("it deletes the row %d of a file with %d", position, p.numRows)
	}
	if err := p.limits.Check(limit.LogBytes, int64(position/8)); err != nil {
		return err
	}
	if missing := int(position/64) + 1 - len(p.deleted); missing > 0 {
		p.deleted = append(p.deleted, make([]uint64, missing)...)
	}
	return nil
}

// find makes sure that the finders have covered some rows, which follow those of the last call.
func (p *Positions) find(rows []int64) error {
	if len(p.finders) == 0 || len(rows) == 0 || rows[len(rows)-1] < p.foundUntil {
		return nil
	}
	window := reader.RowRange{Start: max(rows[0], p.foundUntil)}
	window.End = max(rows[len(rows)-1]+1, window.Start+min(keyWindow, p.numRows-window.Start))
	for _, find := range p.finders {
		if err := find(window); err != nil {
			return err
		}
	}
	p.foundUntil = window.End
	return nil
}

// Drop returns the rows of a batch that are not deleted. The batch must have row indexes. The result is valid
// until the next call, and for no longer than the batch.
func (p *Positions) Drop(batch *vector.Batch) (*vector.Batch, error) {
	rows := batchdata.Of(batch).RowIndexes
	if err := p.find(rows); err != nil {
		return nil, err
	}
	n, end := len(rows), 64*int64(len(p.deleted))
	if n == 0 || rows[0] >= end {
		return batch, nil
	}
	p.kept = mem.Resized(p.kept, kernel.Words(n))
	clear(p.kept)
	if first := rows[0]; rows[n-1]-first == int64(n-1) { // no filter has left a gap
		kernel.AppendBits(p.kept, 0, p.deleted[first/64:], int(first%64), int(min(int64(n), end-first)))
	} else {
		for i, row := range rows {
			if row < end && column.Bit(p.deleted[row/64:], int(row%64)) {
				p.kept[i/64] |= 1 << (i % 64)
			}
		}
	}
	kernel.Not(p.kept, p.kept, n)
	return p.picker.Pick(batch, p.kept)
}
