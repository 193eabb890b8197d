package prune

import (
	"slices"

	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
)

// ByPageIndex returns the rows of the pages in which one can pass, as the starts
// and ends of ranges in turn. chunks are those of the predicate's inputs.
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
		if in := &p.inputs[t.Input]; in.leaf != nil && t.CanPrune() && p.err == nil {
			if rows, ok := p.pagesFor(t, in); ok {
				return rows
			}
		}
		return []int64{0, p.numRows}
	})
	return rows, p.err
}

// pagesFor reports false if the input has no sound index. One impossible entry discredits all.
func (p *Pruner) pagesFor(t *eval.Test, in *input) (rows []int64, ok bool) {
	locations := p.indexes.Offsets(in.leaf.Column)
	addsNothing := len(locations) == 0 || len(locations) == 1 && !in.order.pagesOnly
	if addsNothing || !p.loadColumnIndex(in) || len(in.pages.NullPages) != len(locations) {
		return nil, false
	}
	if !p.habits.HighNullCounts && !p.nullCountsAgree(in, locations) {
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
		if !claims.allNull || !p.habits.HighNullCounts {
			byValue, byNull, sound = p.judge(t, in, claims, in.pageBounds, i)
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
	if encoded, p.err = p.indexes.read(place, in.cipher, crypt.ColumnIndex); p.err != nil || format.ParseColumnIndex(&in.pages, encoded) != nil {
		return false
	}
	if in.hasPages, in.pageBounds = true, (eval.Bounds{}); in.order.current && !areBlank(&in.pages) {
		in.pageBounds = p.boundsOf(in, in.pages.Min, in.pages.Max)
	}
	return true
}

// areBlank finds bounds that were never filled in. If they are true, the chunk's say as much.
func areBlank(pages *format.ColumnIndex) bool {
	isFilled := func(bound []byte) bool { return !isBlank(bound) }
	return !slices.ContainsFunc(pages.Min, isFilled) && !slices.ContainsFunc(pages.Max, isFilled)
}
