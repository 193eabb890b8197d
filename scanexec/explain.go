package scanexec

import (
	"fmt"
	"strings"
)

// String returns the plan under op, in the form of Spark's explain.
func (op *Operator) String() string { return explain(op, false) }

// Analysis is like String, with each operator's metrics under its line.
func (op *Operator) Analysis() string { return explain(op, true) }

type explainer struct {
	strings.Builder
	withMetrics bool
	stages      map[*Operator]*int
	numStages   int
}

func explain(root *Operator, withMetrics bool) string {
	e := explainer{withMetrics: withMetrics, stages: map[*Operator]*int{}}
	e.numberStages(root, nil)
	e.print(root, "", "")
	return e.String()
}

// numberStages numbers the whole-stage codegen stages, which explain shows as *(n), from the bottom up. A stage is a chain
// of starred operators.
func (e *explainer) numberStages(op *Operator, above *int) {
	var stage *int
	if op.starred && op.givesRows() {
		stage = above
		if stage == nil {
			stage = new(int)
			defer func() { e.numStages++; *stage = e.numStages }()
		}
		e.stages[op] = stage
	}
	for _, child := range op.Children {
		e.numberStages(child, stage)
	}
}

func (e *explainer) print(op *Operator, branch, indent string) {
	e.WriteString(branch)
	if stage := e.stages[op]; stage != nil {
		fmt.Fprintf(e, "*(%d) ", *stage)
	}
	details := op.Details
	if op.describe != nil {
		details = op.describe()
	}
	e.WriteString(strings.TrimSpace(op.Name+" "+details) + "\n")
	if e.withMetrics {
		for _, m := range op.Metrics() {
			fmt.Fprintf(e, "%s      %s: %d\n", indent, m.Label, m.Value)
		}
	}
	for i, child := range op.Children {
		if i+1 < len(op.Children) {
			e.print(child, indent+":- ", indent+":  ")
		} else {
			e.print(child, indent+"+- ", indent+"   ")
		}
	}
}
