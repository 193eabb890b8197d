package scanexec

import (
	"context"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/scan/take"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// canApply reports whether the scan can apply a choice by itself, from the row counts of its files.
func (s *fileScan) canApply(c *choice) bool {
	// A corrupt file that is ignored has fewer rows than it states. An offset would gain little from filtering twice.
	return c != nil && !s.template.Options.IgnoreCorrupt && (c.kind != chooseRest || s.template.Filter == nil)
}

// chosenBatches counts the rows of as many files as the choice needs, and then reads only the rows that it selects.
func (r splitRun) chosenBatches(ctx context.Context, c *choice) batches {
	return deferred(func() (_ batches, err error) {
		files := &countedFiles{run: r, files: wholeFiles(r.Pieces)}
		if files.finder, err = r.newFinder(); err != nil {
			return nil, err
		}
		var numRows int64
		if c.kind == chooseTail {
			slices.Reverse(files.files)
			numRows, err = files.count(ctx, c.n-1, math.MaxInt64)
			files.files = files.files[:len(files.counts)]
			slices.Reverse(files.files)
			slices.Reverse(files.counts)
		} else {
			numRows, err = files.count(ctx, c.lastNeeded(), c.lastNeeded())
		}
		if err != nil {
			return nil, err
		}
		return c.read(ctx, files, numRows, r.Options.BatchSize)
	})
}

// wholeFiles returns one piece for each file.
func wholeFiles(pieces []Piece) (files []Piece) {
	for _, p := range pieces {
		if p.Start == 0 {
			p.End = p.FileSize
			files = append(files, p)
		}
	}
	return files
}

// newFinder returns a scan that yields the positions of r's rows, and decodes only the filter's columns.
func (r splitRun) newFinder() (_ splitRun, err error) {
	var tested []tree.Path
	if r.Filter != nil {
		tested = rewrite.PathsOf(r.Filter)
	}
	split := *r.Split
	split.Options.BatchSize = 0
	split.Schema = &vector.Schema{Fields: slices.DeleteFunc(slices.Clone(r.Schema.Fields), func(f vector.Field) bool {
		return !slices.Contains(r.PartitionColumns, f.Name) && !slices.ContainsFunc(tested, func(p tree.Path) bool { return p[0].Name == f.Name })
	})}
	if split.Schema.Index(split.MetadataColumn) < 0 {
		split.MetadataColumn = ""
	}
	if r.inference != nil && r.inference.Columns != nil {
		split.inference = &inference{Columns: commonColumns(r.inference.Columns, split.Schema)}
	}
	r.Split, r.needsPositions = &split, true
	r.planner, err = split.newPlanner()
	return r, err
}

// countedFiles is the rowReader for Parquet files. It turns row numbers into positions within files.
type countedFiles struct {
	run, finder splitRun
	files       []Piece
	counts      []int64 // of the first files: their rows that pass the filter and are not deleted
}

// maxCountedAtOnce bounds the files that are counted in vain, past the one that has enough rows.
const maxCountedAtOnce = 64

// count counts files in order, until they have more than enough rows. Within a file it may stop after enoughPerFile.
func (c *countedFiles) count(ctx context.Context, enough, enoughPerFile int64) (numRows int64, _ error) {
	for len(c.counts) < len(c.files) && numRows <= enough {
		next := c.files[len(c.counts):]
		counts := make([]int64, min(len(next), max(1, len(c.counts)), maxCountedAtOnce))
		work := parallel.Work{Threads: c.run.threads, Tasks: len(counts)}
		workers, threads := work.Workers(), work.ThreadsPerWorker()
		if slow, ok := c.run.files.fs.(storage.ParallelFS); ok && c.run.Filter == nil {
			workers = max(workers, min(len(counts), slow.ParallelReads()))
		}
		// An error counts only if its file is needed, so that it does not depend on how many are counted at once.
		failures := make([]error, len(counts))
		err := parallel.For(ctx, workers, len(counts), func(ctx context.Context, i int) error {
			counts[i], failures[i] = c.countFile(ctx, &next[i], threads, enoughPerFile)
			return nil
		})
		if err != nil {
			return 0, err
		}
		for i := 0; i < len(counts) && numRows <= enough; i++ {
			if failures[i] != nil {
				return 0, failures[i]
			}
			c.counts, numRows = append(c.counts, counts[i]), numRows+min(counts[i], math.MaxInt64-numRows)
		}
	}
	return numRows, nil
}

func (c *countedFiles) hasAllRows(file *Piece) bool {
	return c.run.Filter == nil && file.deletes == nil
}

func (c *countedFiles) countFile(ctx context.Context, file *Piece, threads int, enough int64) (int64, error) {
	ctx = progress.With(ctx, nil)
	if !c.hasAllRows(file) {
		return take.Count(c.finder.scan(ctx, file, threads), enough)
	}
	f, _, err := c.run.files.openPiece(ctx, file)
	if err != nil {
		return 0, c.run.files.ignoreIfAllowed(ctx, err, file.Path)
	}
	defer f.Close()
	// Unlike NumRows, a scan of no column notices counts that contradict each other. It reads no page otherwise.
	return take.Count(f.Batches(ctx, reader.Options{Columns: []string{}, BatchSize: math.MaxInt, Threads: 1}), math.MaxInt64)
}

// positions returns where in a file its rows with these ascending numbers are.
func (c *countedFiles) positions(ctx context.Context, file *Piece, numbers []int64) ([]int64, error) {
	if c.hasAllRows(file) {
		return numbers, nil
	}
	return take.Positions(c.finder.scan(progress.With(ctx, nil), file, c.run.threads), numbers)
}

func (c *countedFiles) from(ctx context.Context, first int64) batches {
	return deferred(func() (batches, error) {
		skipped, inFile := 0, first
		for ; skipped < len(c.counts) && inFile >= c.counts[skipped]; skipped++ {
			inFile -= c.counts[skipped]
		}
		rest := slices.Clone(c.files[skipped:])
		if len(rest) > 0 && inFile > 0 {
			start, err := c.positions(ctx, &rest[0], []int64{inFile})
			if err != nil {
				return nil, err
			}
			rest[0].rows = []reader.RowRange{{Start: start[0], End: math.MaxInt64}}
		}
		return c.scan(ctx, rest), nil
	})
}

func (c *countedFiles) at(ctx context.Context, numbers []int64) batches {
	return deferred(func() (batches, error) {
		var chosen []Piece
		left, first := numbers, int64(0)
		for i, count := range c.counts {
			var inFile []int64
			for ; len(left) > 0 && left[0]-first < count; left = left[1:] {
				inFile = append(inFile, left[0]-first)
			}
			if first += count; inFile == nil {
				continue
			}
			file := c.files[i]
			positions, err := c.positions(ctx, &file, inFile)
			if err != nil {
				return nil, err
			}
			file.rows = take.Ranges[reader.RowRange](positions)
			chosen = append(chosen, file)
		}
		return c.scan(ctx, chosen), nil
	})
}

func (c *countedFiles) scan(ctx context.Context, files []Piece) batches {
	run, split := c.run, *c.run.Split
	var skippedBytes int64
	for i := range split.Pieces {
		skippedBytes += split.Pieces[i].size()
	}
	for i := range files {
		skippedBytes -= files[i].size()
	}
	progress.From(ctx).Advance(skippedBytes)
	run.Split, split.Pieces = &split, files
	return run.batches(ctx)
}
