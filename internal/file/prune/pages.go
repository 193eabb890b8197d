package prune

import (
	"slices"

	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
)

// ByPageIndex returns the row ranges of the pages in which a row may match, as pairs of start and end.
// chunks are those of the predicate's inputs.
func (p *Pruner) ByPageIndex(chunks []*page.Reader) ([]int64, error) {
	if err := p.indexes.Load(chunks); err != nil {
		return nil, err
	}
	for i := range p.inputs {
		p.inputs[i].hasPages = false
	}
	rows := p.predicate.Candidates(p.numRows, func(t *eval.Test) []int64 {
		if !p.byValue[t.ID] && !p.byNull[t.ID] {
			return nil
		}
		// Writers disagree on what a page of nulls is within a list.
		if in := p.inputOf(t); in.leaf != nil && in.leaf.Rep == 0 && t.CanPrune() && p.err == nil {
			if rows, ok := p.pagesFor(t, in); ok {
				return rows
			}
		}
		return []int64{0, p.numRows}
	})
	return rows, p.err
}

// pagesFor returns the row ranges in which a test may pass. It reports false if the input has no valid
// page index: one impossible entry invalidates the whole index.
func (p *Pruner) pagesFor(t *eval.Test, in *input) (rows []int64, ok bool) {
	locations := p.indexes.Offsets(in.leaf.Column)
	addsNothing := len(locations) == 0 || len(locations) == 1 && !in.order.pagesOnly
	if addsNothing || !p.loadColumnIndex(in) || len(in.pages.NullPages) != len(locations) {
		return nil, false
	}
	if !p.writer.HighNullCounts && !p.nullCountsAgree(in, locations) {
		return nil, false
	}
	for i, location := range locations {
		start, end := location.FirstRow, page.EndRow(locations, i, p.numRows)
		claims := summary{numRows: end - start, numNulls: -1, numNaNs: -1, allNull: in.pages.NullPages[i]}
		if len(in.pages.NaNCounts) > 0 {
			claims.numNaNs = in.pages.NaNCounts[i]
		}
		if len(in.pages.NullCounts) > 0 {
			claims.numNulls = p.nullCount(in.pages.NullCounts[i])
		}
		byValue, byNull, sound := true, true, true // a page that may be wrongly marked as null has no bounds to go by
		if !claims.allNull || !p.writer.HighNullCounts {
			byValue, byNull, sound = p.evaluate(t, in, claims, in.pageBounds, i)
		}
		switch {
		case !sound:
			return nil, false
		case !byValue && !byNull:
		case len(rows) > 0 && rows[len(rows)-1] == start:
			rows[len(rows)-1] = end
		default:
			rows = append(rows, start, end)
		}
	}
	return rows, true
}

func (p *Pruner) loadColumnIndex(in *input) bool {
	place, ok := Within(in.chunk.ColumnIndex, p.indexes.dataEnd)
	if in.hasPages || !ok {
		return in.hasPages
	}
	var encoded []byte
	encoded, p.err = p.indexes.read(place, in.cipher, crypt.ColumnIndex)
	if p.err != nil || format.ParseColumnIndex(&in.pages, encoded) != nil {
		return false
	}
	in.hasPages, in.pageBounds = true, eval.Bounds{}
	if in.order.current && !areBlank(&in.pages) {
		in.pageBounds = p.boundsOf(in, in.pages.Min, in.pages.Max)
	}
	return true
}

// areBlank reports whether all bounds are zero, as when a writer never filled them in. If they really are
// zero, the chunk's statistics prune just as well.
func areBlank(pages *format.ColumnIndex) bool {
	isFilled := func(bound []byte) bool { return !isBlank(bound) }
	return !slices.ContainsFunc(pages.Min, isFilled) && !slices.ContainsFunc(pages.Max, isFilled)
}
