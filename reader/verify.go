package reader

import (
	"context"
	"errors"
	"iter"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/internal/scan/verify"
	"github.com/parqvec/parqvec/vector"
)

// Verify decodes every page, and checks the file's checksums, counts, statistics,
// page indexes and Bloom filters against the data. It yields each fault as an
// [*Error], and nothing for a sound file. A file with faults may still be
// readable, since a scan distrusts the metadata of writers known to get it wrong.
//
// It goes on after a fault or a failed read, but not after a request to an object store or a web server
// that has used up its attempts. If ctx ends, its error is the last one.
func (f *File) Verify(ctx context.Context) iter.Seq[error] {
	return func(yield func(error) bool) {
		work, stop := context.WithCancel(ctx)
		defer stop()
		wanted := true
		f.verify(work, func(fault error) {
			if work.Err() != nil {
				return
			}
			wanted = yield(fault)
			if !wanted || errors.Is(fault, errs.ErrTransfer) {
				stop()
			}
		})
		if wanted && ctx.Err() != nil {
			yield(ctx.Err())
		}
	}
}

// A verifier checks a file. It embeds the reader of a scan of no columns, for its fetchers.
type verifier struct {
	*groupReader
	chunks verify.File
	report func(fault error)
}

func (f *File) verify(ctx context.Context, report func(fault error)) {
	if err := fetch.CheckHead(ctx, f.source, f.crypt != nil && f.crypt.FooterEncrypted); err != nil {
		report(f.errorIn(err))
	}
	if err := f.crypt.CheckAuthentic(); err != nil {
		report(f.errorIn(err))
	}
	if f.totalDisagrees() {
		report(f.errorIn(errs.Corrupt("the row groups have %d rows, but the footer states %d", f.NumRows(), f.footer.NumRows)))
	}
	g, err := newGroupReader(ctx, f, &Options{Columns: []string{}}, nil, f.limits.NewBudget(1))
	if err != nil {
		report(f.errorIn(err))
		return
	}
	defer g.release()
	g.pages.Fetcher.Context, g.indexFetcher.Context = ctx, ctx
	v := verifier{g, verify.File{Footer: f.footer, Schema: f.schema, DataEnd: f.dataEnd, Pages: &g.pages, Indexes: g.indexFetcher}, report}
	progress.From(ctx).Expect(2 * f.NumRows()) // each row is read twice: chunk by chunk, and then by a scan
	for g.index = 0; g.index < f.NumRowGroups() && ctx.Err() == nil; g.index++ {
		v.checkRowGroup()
	}
}

func (v verifier) checkRowGroup() {
	leaves, readable := v.file.schema.Leaves, true
	// A row group of no rows may lack its chunks.
	for _, leaf := range leaves[:min(len(leaves), v.file.footer.RowGroups[v.index].NumChunks())] {
		readable = v.ctx.Err() == nil && v.checkChunk(leaf) && readable
		progress.From(v.ctx).Advance(v.numRows() / int64(len(leaves)))
	}
	if !readable {
		return
	}
	// Only putting the rows together shows whether the levels of a column's leaves agree.
	opts := Options{RowGroups: []int{v.index}, Threads: 1, SkipChecksums: true, KeepDictionaries: true}
	if err := v.file.ForEach(v.ctx, opts, func(*vector.Batch, Origin) error { return nil }); err != nil {
		v.report(err)
	}
}

func (v verifier) checkChunk(leaf *schema.Node) (readable bool) {
	report := func(offset int64, fault error) {
		placed := v.file.errorInChunk(v.index, leaf.Column, fault)
		placed.Offset = offset
		v.report(placed)
	}
	var meta format.Chunk
	if _, err := v.file.chunk(v.ctx, &meta, v.index, leaf.Column); err != nil {
		report(0, err)
		return false
	}
	if v.numRows() == 0 && meta.NumValues == 0 {
		return true // it may have no page, and so no valid offset
	}
	place, err := v.file.locate(v.ctx, v.index, leaf)
	if err != nil {
		report(0, err)
		return false
	}
	return v.chunks.Chunk(leaf, &meta, place, report)
}
