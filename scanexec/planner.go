package scanexec

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// PlanBatches returns a new plan whose root gives batches. It lists the files, but opens none.
func (f *Frame) PlanBatches(ctx context.Context) (*Operator, error) { return f.plan(ctx, true) }

// PlanRows returns a new plan whose root gives rows. It lists the files, but opens none.
func (f *Frame) PlanRows(ctx context.Context) (*Operator, error) { return f.plan(ctx, false) }

func (f *Frame) plan(ctx context.Context, wantBatches bool) (*Operator, error) {
	config := f.session.currentSettings()
	root, err := f.planBlock(ctx, config)
	for _, rule := range f.session.currentRules() {
		if err == nil {
			root, err = rule(root)
		}
	}
	if err == nil {
		root, err = withTransitions(root, wantBatches)
	}
	if err != nil {
		return nil, err
	}
	for op := range root.Walk() {
		op.starred = (op.starred || op.kind == columnarToRowKind) && config.flag(wholeStageKey)
	}
	return root, nil
}

// A planned is an operator, with the ids of its columns and the conjuncts that it has not applied.
type planned struct {
	*Operator
	columns   []sparktext.Column
	conjuncts []*filter.Predicate
}

func (f *Frame) planBlock(ctx context.Context, config settings) (*Operator, error) {
	input, err := f.planInput(ctx, config)
	if err != nil {
		return nil, err
	}
	op := input.Operator
	if len(input.conjuncts) > 0 {
		where := filter.And(input.conjuncts...)
		op = newFilter(op, f.coerced(where, passedThrough(input.columns)), sparktext.Expression(where, input.columns))
	}
	isUnchanged := func(o output, c sparktext.Column) bool {
		return o.id == c.ID && (len(c.Field.Type.Fields) == 0 || o.field.String() == c.Field.String())
	}
	if !slices.EqualFunc(f.outputs, input.columns, isUnchanged) {
		op = newProject(op, f.schema, f.outputs, input.columns)
	}
	if f.offset > 0 || f.limit != noLimit {
		op = newLimit(op, f.offset, f.limit)
	}
	return op, nil
}

func (f *Frame) planInput(ctx context.Context, config settings) (planned, error) {
	if f.inner != nil {
		op, err := f.inner.planBlock(ctx, config)
		return planned{op, f.inputs, f.conjuncts}, err
	}
	if files, ok := f.table.Relation.(*parquetRelation); ok {
		return files.plan(ctx, f, config)
	}
	return f.planSourceScan(ctx)
}

// usedFields returns the inputs that the outputs and the filter use, cut down to the fields that they use.
func (f *Frame) usedFields() []vector.Field {
	var used usage
	for _, o := range f.outputs {
		used.at(o.input.Field.Name).at(o.path...).add(&o.field.Type)
	}
	for path := range testedPaths(f.conjuncts...) {
		used.at(path...).whole = true
	}
	return used.cut(vector.Type{Kind: vector.KindStruct, Fields: schemaOf(passedThrough(f.inputs)).Fields}).Fields
}

func testedPaths(predicates ...*filter.Predicate) iter.Seq[colpath.Path] {
	return func(yield func(colpath.Path) bool) {
		for _, p := range predicates {
			for node := range p.Walk() {
				// Only a test has a column, and it always parses.
				if path, err := colpath.Parse(node.Column()); err == nil && !yield(path) {
					return
				}
			}
		}
	}
}

// identified gives fields the ids of the inputs that have their names.
func (f *Frame) identified(fields []vector.Field) []sparktext.Column {
	ids := make(map[string]int64, len(f.inputs))
	for _, input := range f.inputs {
		ids[input.Field.Name] = input.ID
	}
	columns := make([]sparktext.Column, len(fields))
	for i := range fields {
		columns[i] = sparktext.Column{Field: &fields[i], ID: ids[fields[i].Name]}
	}
	return columns
}

// planSourceScan plans the scan of any relation but that of Parquet files.
func (f *Frame) planSourceScan(ctx context.Context) (planned, error) {
	t, query := f.table, Query{Schema: &vector.Schema{Fields: f.usedFields()}}
	if len(f.conjuncts) > 0 {
		query.Filter = filter.And(f.conjuncts...)
	}
	scan, err := t.NewScan(ctx, query)
	if err != nil {
		return planned{}, err
	}
	if scan.Schema == nil || scan.Schema.String() != query.Schema.String() && scan.Schema.String() != t.Schema().String() {
		return planned{}, fmt.Errorf("a scan of the source %s must have the schema of its query or of its relation", t.format)
	}
	if scan.Batches == nil && scan.Rows == nil {
		return planned{}, fmt.Errorf("a scan of the source %s gives neither batches nor rows", t.format)
	}
	p := planned{columns: f.identified(scan.Schema.Fields), conjuncts: f.conjuncts}
	name, details := "Scan", t.format+" "+t.name+sparktext.Columns(p.columns, ",")
	if t.isV2 {
		name = "BatchScan"
	}
	if scan.Filtered {
		details += " " + sparktext.Details(map[string]string{"PushedFilters": sparktext.PushedFilters(f.conjuncts, p.columns)})
		p.conjuncts = nil
	}
	p.Operator = newSourceScan(name, details, scan)
	return p, nil
}
