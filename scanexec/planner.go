package scanexec

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// PlanBatches returns a new plan whose root gives batches. It lists the files, but opens none.
func (f *Frame) PlanBatches(ctx context.Context) (*Operator, error) {
	return f.plan(ctx, true, runByCaller)
}

// PlanRows returns a new plan whose root gives rows. It lists the files, but opens none.
func (f *Frame) PlanRows(ctx context.Context) (*Operator, error) {
	return f.plan(ctx, false, runByCaller)
}

func (f *Frame) plan(ctx context.Context, wantBatches bool, mode runMode) (*Operator, error) {
	config := f.session.currentSettings()
	rules := f.session.currentRules()
	root, err := f.planBlock(ctx, config, mode, len(rules) > 0)
	for _, rule := range rules {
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
	hasChosen bool // it has applied the frame's choice of rows or, if there is none, its offset
}

func (f *Frame) planBlock(ctx context.Context, config settings, mode runMode, hasRules bool) (*Operator, error) {
	if f.dependsOnRowNumbers() && mode == runParallel {
		mode = runSequential
	}
	input, err := f.planInput(ctx, config, mode, hasRules)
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
	if f.choice != nil {
		op = newChoice(op, f.choice, input.hasChosen, int(min(config.amount(batchSizeKey), math.MaxInt32)))
	}
	if f.offset > 0 || f.limit != noLimit {
		op = newLimit(op, f.offset, f.limit, input.hasChosen && f.choice == nil)
	}
	return op, nil
}

func (f *Frame) planInput(ctx context.Context, config settings, mode runMode, hasRules bool) (planned, error) {
	if f.inner != nil {
		op, err := f.inner.planBlock(ctx, config, mode, hasRules)
		return planned{Operator: op, columns: f.inputs, conjuncts: f.conjuncts}, err
	}
	offered := f.choice
	if hasRules { // a rule may drop or add rows above the scan, which changes their numbers
		offered = nil
	} else if offered == nil && f.offset > 0 {
		offered = &choice{kind: chooseRest, n: f.offset}
	}
	scan, err := f.newScan(ctx, config, mode, offered)
	if err != nil {
		return planned{}, err
	}
	p := planned{columns: f.withInputIDs(scan.Schema.Fields)}
	if !scan.Filtered {
		p.conjuncts = f.conjuncts
	}
	if scan.files != nil {
		p.hasChosen = offered != nil && scan.files.choice == offered
		p.Operator = newFileScanOperator(scan, f.table.name, p.columns, config)
	} else {
		p.Operator = f.newSourceScanOperator(scan, p.columns)
	}
	return p, nil
}

// usedFields returns the inputs that the outputs and the filter use, cut down to the fields that they use.
func (f *Frame) usedFields() []vector.Field {
	var used usage
	for _, o := range f.outputs {
		used.at(o.input.Field.Name).at(o.path...).add(&o.field.Type)
	}
	for _, conjunct := range f.conjuncts {
		for _, path := range rewrite.PathsOf(conjunct) {
			used.at(path.Names()...).whole = true
		}
	}
	return used.cut(vector.Type{Kind: vector.KindStruct, Fields: schemaOf(passedThrough(f.inputs)).Fields}).Fields
}

// withInputIDs gives each field the id of the input with the same name.
func (f *Frame) withInputIDs(fields []vector.Field) []sparktext.Column {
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

// newScan asks the frame's table for the rows that it needs, and checks the answer.
func (f *Frame) newScan(ctx context.Context, config settings, mode runMode, c *choice) (Scan, error) {
	t := f.table
	query := Query{
		Schema: &vector.Schema{Fields: f.usedFields()}, Filter: allOf(f.conjuncts),
		settings: config, mode: mode, selectsAll: f.selectsAll(), maxRows: f.offset + min(f.limit, noLimit-f.offset), choice: c,
	}
	if f.choice != nil {
		query.maxRows = noLimit
	}
	scan, err := t.NewScan(ctx, query)
	switch {
	case err != nil:
		return Scan{}, err
	case scan.Schema == nil || !satisfiesQuery(scan.Schema, query.Schema, t.Schema()):
		return Scan{}, fmt.Errorf("a scan of the source %s must have the columns of its query, as that or its relation has them", t.format)
	case scan.Batches == nil && scan.Rows == nil:
		return Scan{}, fmt.Errorf("a scan of the source %s gives neither batches nor rows", t.format)
	default:
		return scan, nil
	}
}

// allOf returns nil for no conjunct.
func allOf(conjuncts []*filter.Predicate) *filter.Predicate {
	if len(conjuncts) == 0 {
		return nil
	}
	return filter.And(conjuncts...)
}

func (f *Frame) selectsAll() bool {
	selected := make(map[string]bool, len(f.outputs))
	for _, o := range f.outputs {
		selected[o.input.Field.Name] = true
	}
	return !slices.ContainsFunc(f.table.Schema().Fields, func(field vector.Field) bool { return !selected[field.Name] })
}

// satisfiesQuery reports whether output has every column of the query once, and each of its columns with the type that the
// query or the relation gives it.
func satisfiesQuery(output, query, relation *vector.Schema) bool {
	outputs, queried, all := fieldsByName(output), fieldsByName(query), fieldsByName(relation)
	for name, field := range outputs {
		matches := func(other *vector.Field) bool { return other != nil && field.String() == other.String() }
		if !matches(queried[name]) && !matches(all[name]) {
			return false
		}
	}
	return len(outputs) == len(output.Fields) &&
		!slices.ContainsFunc(query.Fields, func(field vector.Field) bool { return outputs[field.Name] == nil })
}

func fieldsByName(schema *vector.Schema) map[string]*vector.Field {
	fields := make(map[string]*vector.Field, len(schema.Fields))
	for i := range schema.Fields {
		fields[schema.Fields[i].Name] = &schema.Fields[i]
	}
	return fields
}

func (f *Frame) newSourceScanOperator(scan Scan, columns []sparktext.Column) *Operator {
	name, details := "Scan", f.table.format+" "+f.table.name+sparktext.Columns(columns, ",")
	if f.table.isV2 {
		name = "BatchScan"
	}
	if scan.Filtered {
		details += " " + sparktext.Details(map[string]string{"PushedFilters": sparktext.PushedFilters(f.conjuncts, columns)})
	}
	return newSourceScan(name, details, scan)
}
