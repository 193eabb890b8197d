// Package prune implements predicate pushdown: it uses statistics, Bloom filters, dictionaries and page
// indexes to find the row groups and pages in which no row can match.
//
// Metadata is not trusted blindly. Whatever is absent, deprecated for the type, contradictory, impossible
// or from a writer known to get it wrong is ignored, and is never an error. Only a failed read or
// authentication is an error.
package prune

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// A Pruner examines one row group at a time, in steps of rising cost. Each step's result for a test is
// kept, so two steps can rule out the two sides of an OR.
type Pruner struct {
	predicate *eval.Evaluator
	indexes   *Indexes
	writer    quirks.Quirks
	inputs    []input // those of the predicate, and then its leaves
	numRows   int64

	// For each test: whether it may still pass on a value, and on a null.
	byValue, byNull []bool
	hashes          map[int][]uint64 // by test ID: the hashes of its values, once a Bloom filter has needed them
	err             error
}

type input struct {
	leaf   *schema.Node // nil for a list, map or struct, which has no metadata of its own
	order  order
	chunk  format.Chunk
	cipher *crypt.Cipher

	hasPages   bool
	pages      format.ColumnIndex
	pageBounds eval.Bounds
}

// New returns a pruner for a file. It reads through indexes.
func New(p *eval.Evaluator, footer *format.Footer, s *schema.Schema, indexes *Indexes) *Pruner {
	pruner := &Pruner{
		predicate: p, indexes: indexes, writer: indexes.writer, inputs: make([]input, len(p.Inputs)+len(p.Leaves)),
		byValue: make([]bool, len(p.Tests)), byNull: make([]bool, len(p.Tests)), hashes: map[int][]uint64{},
	}
	add := func(i int, path []int) {
		if node := s.NodeAt(path); node.IsLeaf() {
			pruner.inputs[i] = input{leaf: node, order: orderOf(node, footer, len(s.Leaves), pruner.writer)}
		}
	}
	for i, in := range p.Inputs {
		add(i, in.Path)
	}
	for i, path := range p.Leaves {
		add(len(p.Inputs)+i, path)
	}
	return pruner
}

func (p *Pruner) inputOf(t *eval.Test) *input {
	if t.Leaf > 0 {
		return &p.inputs[len(p.predicate.Inputs)+t.Leaf-1]
	}
	return &p.inputs[t.Input]
}

// Open starts on a row group, whose chunks' metadata it gets from decode. It reads nothing.
func (p *Pruner) Open(numRows int64, decode func(dst *format.Chunk, column int) (*crypt.Cipher, error)) {
	p.numRows = numRows
	for i := range p.inputs {
		in := &p.inputs[i]
		if in.leaf == nil {
			continue
		}
		// A chunk that cannot be read is an error for the scan to report.
		var err error
		in.cipher, err = decode(&in.chunk, in.leaf.Column)
		if err != nil || in.chunk.Type != in.leaf.Element.Type || in.chunk.ExternalFile {
			in.chunk = format.Chunk{Statistics: noStatistics}
		}
	}
	for _, t := range p.predicate.Tests {
		p.byValue[t.ID], p.byNull[t.ID] = true, t.MatchesNull
	}
}

// rulesOut applies a step to each test that may still pass, until the result is known, and
// reports whether no row can pass.
func (p *Pruner) rulesOut(step func(t *eval.Test, in *input)) (bool, error) {
	possible := p.predicate.Possible(func(t *eval.Test) bool {
		if in := p.inputOf(t); in.leaf != nil && t.CanPrune() && p.byValue[t.ID] && p.err == nil {
			step(t, in)
		}
		return p.byValue[t.ID] || p.byNull[t.ID]
	})
	return !possible, p.err
}

// ByDictionaries reports whether the dictionaries rule the row group out. load returns that of an input's leaf, or nil.
func (p *Pruner) ByDictionaries(load func(input, leaf int) (*column.Data, error)) (bool, error) {
	return p.rulesOut(func(t *eval.Test, in *input) {
		if p.byNull[t.ID] || !OnlyDictionary(&in.chunk) {
			return
		}
		var dictionary *column.Data
		dictionary, p.err = load(t.Input, in.leaf.Column)
		if dictionary != nil {
			p.byValue[t.ID] = p.predicate.MatchesAny(t, dictionary)
		}
	})
}

const (
	dictionaryEncodings format.EncodingSet = 1<<format.PlainDictionary | 1<<format.RLEDictionary
	levelEncodings      format.EncodingSet = 1<<format.RLE | 1<<format.BitPacked
)

// OnlyDictionary reports whether every value of a chunk is known to be in its dictionary.
func OnlyDictionary(c *format.Chunk) bool {
	others := c.Encodings &^ dictionaryEncodings &^ levelEncodings
	switch {
	case c.Type == format.Boolean || c.Encodings&dictionaryEncodings == 0:
		return false
	case c.DataPageEncodings != 0:
		return c.DataPageEncodings&^dictionaryEncodings == 0 && others&^(1<<format.Plain) == 0
	default:
		// PLAIN may be that of the dictionary page, or of a fallback.
		return others == 0
	}
}

// Within returns the range of an extent, if that lies within the file's data.
func Within(e format.Extent, dataEnd int64) (fetch.Range, bool) {
	ok := e.Offset >= fetch.HeadSize && e.Length > 0 && e.Offset <= dataEnd-int64(e.Length)
	return fetch.Range{Start: e.Offset, End: e.Offset + int64(e.Length)}, ok
}
