// Package colread decodes column chunks into reused column storage.
//
// A [Column] has a reader for each of its leaves. A batch is built by Begin,
// any mix of Read, ReadSome and Skip, and Finish. Reading appends a leaf's non-null values
// and its levels, across as many pages as it takes. Finish then spreads the
// values over their slots, and derives the offsets and nulls of every list, map
// and struct from the levels of its first leaf, a bitmap at a time.
package colread

import (
	"math/bits"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/internal/file/variantshred"
	"github.com/parqvec/parqvec/vector"
)

// An Error is a fault in one column chunk.
type Error struct {
	Column int
	Offset int64 // of the page
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// A Column reads one top-level column, on one goroutine at a time. Its errors are always *Error. After
// one, only Release may be called, or Rewind if the error was for a limit.
type Column struct {
	Data *column.Data // the batch, from Finish until the next Begin

	leaves []*leaf
	groups []group // children first
}

// A group is a list, map or struct, which may store a variant.
type group struct {
	node   *schema.Node
	data   *column.Data
	leaves []*leaf // the first one under each child

	variants *variantshred.Assembler
}

// Init prepares c to read the column under node.
func (c *Column) Init(node *schema.Node, scan *page.Scan, keepDictionaries bool) {
	c.Data = c.add(node, scan, keepDictionaries)
}

func (c *Column) add(node *schema.Node, scan *page.Scan, keepDictionaries bool) *column.Data {
	if node.IsLeaf() {
		l := newLeaf(node, scan, keepDictionaries)
		c.leaves = append(c.leaves, l)
		return &l.values.out
	}
	if node.Stored != nil {
		stored := c.add(node.Stored, scan, false)
		g := &c.groups[len(c.groups)-1]
		g.variants = variantshred.New(node.Stored, stored, g.leaves[0].node.Column, scan.BatchBudget)
		return &g.variants.Out
	}
	g := group{node: node, data: &column.Data{Layout: column.List}}
	if node.Field.Type.Kind == vector.KindStruct {
		g.data.Layout = column.Struct
	}
	for i := range node.Children {
		first := len(c.leaves)
		g.data.Children = append(g.data.Children, c.add(&node.Children[i], scan, keepDictionaries))
		g.leaves = append(g.leaves, c.leaves[first])
	}
	c.groups = append(c.groups, g)
	return g.data
}

// Open starts on a row group. locate gives the chunk of each leaf.
func (c *Column) Open(locate func(leaf *schema.Node) (page.Chunk, error)) error {
	for _, l := range c.leaves {
		chunk, err := locate(l.node)
		if err != nil {
			return &Error{Column: l.node.Column, Err: err}
		}
		l.open(chunk)
	}
	return nil
}

// EachLeaf visits the leaves that the column reads.
func (c *Column) EachLeaf(visit func(*schema.Node)) {
	for _, l := range c.leaves {
		visit(l.node)
	}
}

// AppendPages adds the page reader of each leaf to dst.
func (c *Column) AppendPages(dst []*page.Reader) []*page.Reader {
	for _, l := range c.leaves {
		dst = append(dst, &l.pages)
	}
	return dst
}

// Dictionary returns the dictionary of the leaf with that position in the file, valid until the next Open, or nil if its chunk has
// none. Call it before the row group's first Read.
func (c *Column) Dictionary(position int) (*column.Data, error) {
	l := c.leaves[slices.IndexFunc(c.leaves, func(l *leaf) bool { return l.node.Column == position })]
	if !l.values.hasDictionary {
		if err := l.pages.VisitDictionary(l.loadDictionary); err != nil {
			return nil, l.fault(err)
		}
	}
	if !l.values.hasDictionary {
		return nil, nil
	}
	l.page.isFirst = false
	return &l.values.dictionary, nil
}

// longString is the mean size from which a batch should end with its page, to spare the copy of its strings.
const longString = 256

// RowsInLongPage returns the rows that are left in the current page of a column of long strings, and otherwise 0.
func (c *Column) RowsInLongPage() int {
	l := c.leaves[0]
	if h := &l.pages.Header; l.lists != nil || l.rowsToSkip > 0 || l.page.left == 0 || h.UncompressedSize/h.NumValues < longString {
		return 0
	}
	return l.page.left
}

// Begin starts an empty batch.
func (c *Column) Begin() {
	for _, l := range c.leaves {
		l.begin()
	}
}

// Read appends the next rows to the batch.
func (c *Column) Read(numRows int) error { return c.read(numRows, selection{keep: true}) }

// ReadSome moves over the next rows, and appends those whose bit is set in mask. At least one bit must be set.
func (c *Column) ReadSome(numRows int, mask []uint64) error {
	last := len(mask) - 1
	for mask[last] == 0 {
		last--
	}
	count, first, end := kernel.Count(mask), kernel.Select(mask, 0), 64*last+bits.Len64(mask[last])
	rows := selection{keep: true}
	if count < end-first {
		rows.mask, rows.at = mask, first
	}
	c.Skip(int64(first))
	err := c.read(end-first, rows)
	c.Skip(int64(numRows - end))
	return err
}

func (c *Column) read(numRows int, rows selection) error {
	for _, l := range c.leaves {
		if rows.mask != nil && l.masks == nil {
			l.masks = new(masks)
		}
		if err := l.read(numRows, rows); err != nil {
			return l.fault(err)
		}
	}
	return nil
}

// Skip passes over the next rows. It costs nothing unless a Read follows.
func (c *Column) Skip(numRows int64) {
	for _, l := range c.leaves {
		l.rowsToSkip += numRows
	}
}

// Finish completes the batch in Data.
func (c *Column) Finish() error {
	for _, l := range c.leaves {
		if err := l.finish(); err != nil {
			return l.fault(err)
		}
	}
	for _, g := range c.groups {
		if err := g.finish(); err != nil {
			return err
		}
	}
	return nil
}

func (g group) finish() error {
	firstLeaf := g.leaves[0]
	firstLeaf.findSlots(g.data, g.node)
	firstLeaf.findNulls(g.data, g.node)
	numChildSlots := g.data.Len
	if g.data.Layout == column.List {
		if err := firstLeaf.findOffsets(g.data, g.node); err != nil {
			return firstLeaf.fault(err)
		}
		numChildSlots = int(g.data.Offsets[g.data.Len])
	}
	for i, child := range g.data.Children {
		if child.Len != numChildSlots {
			return g.leaves[i].fault(errs.Corrupt("the fields of %q disagree: one has %d values where another has %d",
				g.node.Field.Name, child.Len, numChildSlots))
		}
	}
	if other := firstLeaf.findOtherShape(g.leaves[1:], &g.node.Children[0]); other != nil {
		return other.fault(errs.Corrupt("the fields of %q disagree on the lengths of the lists that hold them", g.node.Field.Name))
	}
	if g.variants != nil {
		if err := g.variants.Assemble(); err != nil {
			return &Error{Column: g.variants.ErrorColumn, Err: err}
		}
	}
	return nil
}

// Size estimates the bytes of the finished batch. It includes strings that point into pages, and counts
// long dictionary entries once per occurrence, since a user who copies them needs that much.
func (c *Column) Size() (size int64) {
	for _, l := range c.leaves {
		size += l.levelBytes() + int64(l.values.out.Len)*int64(l.values.out.Width) + l.values.stringBytes
	}
	for _, g := range c.groups {
		if g.variants != nil {
			size += g.variants.Size()
		}
	}
	return size
}

// CheckEnd returns an error if the chunks have values beyond the row group's last row. Call
// it after reading that row.
func (c *Column) CheckEnd() error {
	for _, l := range c.leaves {
		if err := l.checkEnd(); err != nil {
			return l.fault(err)
		}
	}
	return nil
}

// ReleasePages returns the page buffers to the pool, so that the next column reuses them while they are in
// cache. Call it after the Finish of a row group's last batch.
func (c *Column) ReleasePages() {
	for _, l := range c.leaves {
		l.releasePages()
	}
}

// Release gives the column's memory to the pool.
func (c *Column) Release() {
	for _, l := range c.leaves {
		l.release()
	}
	c.leaves = nil
	c.ReleaseBatch()
}
