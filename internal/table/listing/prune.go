package listing

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A Pruner rules out directories by the partition values in their paths. It serves one goroutine.
type Pruner struct {
	partitioning *Partitioning
	where        *filter.Predicate
	// byMissing caches, for each set of missing keys, the filter relaxed so that it passes whenever where might.
	byMissing map[string]*eval.Filter
	row       *vector.Builder
}

// NewPruner takes a filter over any columns, which spells the partition columns
// as the partitioning does. Nil rules nothing out.
func (p *Partitioning) NewPruner(where *filter.Predicate) (*Pruner, error) {
	row, err := vector.NewBuilder(&p.Schema)
	return &Pruner{partitioning: p, where: where, byMissing: map[string]*eval.Filter{}, row: row}, err
}

// RulesOut reports whether no file with these pairs in its path, and perhaps further ones, can pass.
// A missing key rules nothing out: it may follow, or the file may store that column.
func (p *Pruner) RulesOut(pairs []Pair) (bool, error) {
	if p.where == nil {
		return false, nil
	}
	values, unfit := p.partitioning.ValuesOf(pairs)
	if unfit != nil {
		return false, nil // an invalid value is an error only for a file, and the directory may hold none
	}
	schema, key := &p.partitioning.Schema, fmt.Sprint(values.Missing)
	if p.byMissing[key] == nil {
		known := map[string]bool{}
		for i := range schema.Fields {
			known[schema.Fields[i].Name] = !slices.Contains(values.Missing, i)
		}
		isKnown := func(path tree.Path) bool { return len(path) == 1 && known[path[0].Name] }
		relaxed, err := eval.NewFilter(rewrite.Relax(p.where, isKnown), schema)
		if err != nil {
			return false, err
		}
		p.byMissing[key] = relaxed
	}
	p.row.Reset()
	if err := p.row.Append(values.typed...); err != nil {
		return false, err
	}
	passed, err := p.byMissing[key].Apply(p.row.Batch())
	return err == nil && passed.NumRows() == 0, err
}
