package filter

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

type jsonNode struct {
	Op       Op         `json:"op"`
	Column   string     `json:"column,omitempty"`
	Operand  string     `json:"operand,omitempty"` // in place of Column, for a value within one
	Other    string     `json:"other,omitempty"`   // an operand in place of the one value
	Variable string     `json:"variable,omitempty"`
	Values   []any      `json:"values,omitempty"`
	Children []jsonNode `json:"children,omitempty"`
}

// The words for literals that only JSON needs to name.
const (
	numberWord    = "number"     // quoted, since many JSON readers round long numbers
	rawStringWord = "raw_string" // in hexadecimal, since a JSON string holds only valid UTF-8
)

// MarshalJSON writes the predicate as a tree:
//
//	{"op":"and","children":[
//	  {"op":">=","column":"day","values":[{"date":"2024-01-31"}]},
//	  {"op":"in","column":"a.b","values":[{"number":"1.5"},"text",true,null]}]}
//
// The other typed values are x, timestamp, time, duration, approx, double, float and raw_string.
// A value within a column has "operand":"tags[0]" in place of a column, and a second column is "other".
// Exists and forall have a "variable" and one child. A predicate that holds a [Func] is an error.
func (p *Predicate) MarshalJSON() ([]byte, error) {
	node, err := p.toJSON()
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return json.Marshal(node)
}

func (p *Predicate) toJSON() (jsonNode, error) {
	if err := p.Err(); err != nil {
		return jsonNode{}, err
	}
	node := jsonNode{Op: p.Op(), Column: p.Column()}
	if p.Op() == OpFunc {
		return node, fmt.Errorf("the function on %s cannot be serialised", node.Column)
	}
	if len(p.node().Operand()) > len(p.node().Path()) {
		node.Column, node.Operand = "", p.columnText()
	}
	if other := p.node().Other(); other != nil {
		node.Other = Operand{path: other}.String()
	}
	children := p.Children()
	if variable, body := p.Lambda(); body != nil {
		node.Variable, children = variable, []*Predicate{body}
	}
	for _, name := range []string{node.Column, node.Operand, node.Other, node.Variable} {
		if !utf8.ValidString(name) {
			return node, fmt.Errorf("the name %q is not UTF-8, and cannot be serialised", name)
		}
	}
	for _, value := range p.node().Values() {
		node.Values = append(node.Values, literalToJSON(value))
	}
	for _, child := range children {
		converted, err := child.toJSON()
		if err != nil {
			return node, err
		}
		node.Children = append(node.Children, converted)
	}
	return node, nil
}

func literalToJSON(literal any) any {
	word, text := typedText(literal)
	if number, ok := literal.(Number); ok {
		word, text = numberWord, string(number)
	} else if s, ok := literal.(string); ok && !utf8.ValidString(s) {
		word, text = rawStringWord, hex.EncodeToString([]byte(s))
	}
	if word == "" {
		return literal
	}
	return map[string]string{strings.ToLower(word): text}
}

// UnmarshalJSON reads what MarshalJSON writes. It also takes plain JSON numbers as values.
func (p *Predicate) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	var node jsonNode
	if err := decoder.Decode(&node); err != nil {
		return fmt.Errorf("filter: %w", err)
	}
	parsed := node.toPredicate()
	if err := parsed.Err(); err != nil {
		return fmt.Errorf("filter: %w", err)
	}
	*p = *parsed
	return nil
}

const anyNumber = -1

// shapes says what each kind of node has.
var shapes = map[Op]struct {
	column           bool
	values, children int
}{
	OpAnd: {children: anyNumber}, OpOr: {children: anyNumber}, OpNot: {children: 1}, OpUnknown: {},
	OpEq: {true, 1, 0}, OpNe: {true, 1, 0}, OpLt: {true, 1, 0}, OpLe: {true, 1, 0}, OpGt: {true, 1, 0}, OpGe: {true, 1, 0},
	OpEqNullSafe: {true, 1, 0}, OpLike: {true, 1, 0}, OpBetween: {true, 2, 0}, OpIn: {true, anyNumber, 0}, OpIsNull: {true, 0, 0},
	OpILike: {true, 1, 0}, OpRLike: {true, 1, 0}, OpArrayContains: {true, 1, 0}, OpMapContainsKey: {true, 1, 0},
	OpExists: {true, 0, 1}, OpForAll: {true, 0, 1},
}

func (n *jsonNode) toPredicate() *Predicate {
	shape, known := shapes[n.Op]
	if !known {
		return failed(OpUnknown, nil, fmt.Errorf("the op %q is unknown", n.Op))
	}
	for i, value := range n.Values {
		var err error
		if n.Values[i], err = literalFromJSON(value); err != nil {
			return failed(OpUnknown, nil, err)
		}
	}
	if n.Other != "" {
		n.Values = append(n.Values, parseOperand(n.Other))
	}
	hasLambda := shape.column && shape.children > 0
	if shape.column != (n.Column+n.Operand != "") || n.Column != "" && n.Operand != "" || hasLambda != (n.Variable != "") ||
		shape.values != anyNumber && shape.values != len(n.Values) ||
		shape.children != anyNumber && shape.children != len(n.Children) {
		return failed(OpUnknown, nil, fmt.Errorf("the op %q cannot have the column %q, %d values and %d children", n.Op, n.Column+n.Operand, len(n.Values), len(n.Children)))
	}
	children := make([]*Predicate, len(n.Children))
	for i := range children {
		children[i] = n.Children[i].toPredicate()
	}
	switch {
	case !shape.column:
		return connect(n.Op, children)
	case hasLambda:
		return n.operand().quantify(n.Op, n.Variable, children[0])
	default:
		return n.operand().test(n.Op, n.Values...)
	}
}

func (n *jsonNode) operand() Operand {
	if n.Operand != "" {
		return parseOperand(n.Operand)
	}
	return Col(n.Column)
}

func literalFromJSON(value any) (any, error) {
	if number, ok := value.(json.Number); ok {
		return Number(number), nil
	}
	typed, ok := value.(map[string]any)
	if !ok {
		return value, nil
	}
	for word, text := range typed {
		text, isText := text.(string)
		switch parse := typedLiterals[strings.ToUpper(word)]; {
		case !isText || len(typed) > 1:
		case word == numberWord:
			return Number(text), nil
		case word == rawStringWord:
			raw, err := hex.DecodeString(text)
			return string(raw), err
		case parse != nil:
			return parse(text)
		}
	}
	return nil, errors.New(`a typed value must be one known word with a string, as in {"date":"2024-01-31"}`)
}
