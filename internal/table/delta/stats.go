package delta

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// A statsPruner rules files out by the statistics in the log. It serves one goroutine. They look like this:
//
//	{"numRecords":2,"minValues":{"id":1,"s":{"a":"x"}},"maxValues":{"id":9,"s":{"a":"y"}},"nullCount":{"id":0,"s":{"a":1}}}
type statsPruner struct {
	*lake.Pruner
	wanted     statsNode
	partitions []int // for each input: its position among the partition columns, or -1
	numStored  int   // of the inputs
	wantsNulls bool
	// hasNamesake marks the inputs whose null count may be that of another field: see namesake.
	hasNamesake []bool

	// For the current file.
	ranges     []lake.Range
	nullCounts []int64
	numMissing int // bounds
	unquoted   []byte
	text       bytes.Buffer
	decoder    jsontext.Decoder
}

// A statsNode is an input, or a struct that leads to some.
type statsNode struct {
	children map[string]*statsNode // by physical name
	input    int
}

// newStatsPruner returns nil if the filter tests no column that has statistics.
func (c *columns) newStatsPruner(where *filter.Predicate) (*statsPruner, error) {
	pruner, err := lake.NewPruner(where, c.schema)
	if err != nil {
		return nil, err
	}
	n := len(pruner.Inputs())
	p := &statsPruner{Pruner: pruner, wantsNulls: pruner.WantsNulls(), ranges: make([]lake.Range, n), nullCounts: make([]int64, n)}
	for i, input := range pruner.Inputs() {
		p.partitions = append(p.partitions, c.partitioning.Schema.Index(c.schema.Fields[input.Path[0]].Name))
		p.hasNamesake = append(p.hasNamesake, len(input.Path) == 1 && c.namesake(c.physicalName(input.Field), c.schema.Fields, false))
		if p.partitions[i] >= 0 {
			continue
		}
		node, fields := &p.wanted, c.schema.Fields
		for _, position := range input.Path {
			node, fields = node.child(c.physicalName(&fields[position])), fields[position].Type.Fields
		}
		node.input = i
		p.numStored++
	}
	if p.numStored == 0 {
		return nil, nil
	}
	return p, nil
}

// namesake reports whether a nested list, or a field within a list or a map, has a name. delta-rs 0.18 records the nulls
// of such a field under its bare name, over those of a top-level column: a map's "value" replaces the column "value".
func (c *columns) namesake(name string, parents []vector.Field, isRepeated bool) bool {
	return slices.ContainsFunc(parents, func(parent vector.Field) bool {
		isRepeated := isRepeated || parent.Type.Kind == vector.KindList || parent.Type.Kind == vector.KindMap
		return c.namesake(name, parent.Type.Fields, isRepeated) || slices.ContainsFunc(parent.Type.Fields, func(f vector.Field) bool {
			return (isRepeated || f.Type.Kind == vector.KindList) && c.physicalName(&f) == name
		})
	})
}

func (n *statsNode) child(name string) *statsNode {
	if n.children == nil {
		n.children = map[string]*statsNode{}
	}
	if n.children[name] == nil {
		n.children[name] = new(statsNode)
	}
	return n.children[name]
}

func (p *statsPruner) mayMatch(stats []byte, values *listing.Values) bool {
	if !p.read(stats) {
		clear(p.ranges) // statistics that do not parse prove nothing
	}
	for i, key := range p.partitions {
		if key >= 0 {
			p.ranges[i] = lake.Exactly(values.Typed(key))
		}
	}
	return p.MayMatch(p.ranges)
}

// read fills the ranges. It stops as soon as it has all that the filter needs.
func (p *statsPruner) read(stats []byte) (ok bool) {
	clear(p.ranges)
	for i := range p.nullCounts {
		p.nullCounts[i] = -1
	}
	if len(stats) > 0 && stats[0] == '"' {
		p.unquoted, _ = jsontext.AppendUnquote(p.unquoted[:0], stats) // an invalid character becomes U+FFFD
		stats = p.unquoted
	}
	p.text = *bytes.NewBuffer(stats)
	p.decoder.Reset(&p.text, lenient)
	p.numMissing = 2 * p.numStored
	numRecords := int64(-1)
	ok = p.eachMember(func(name []byte) bool {
		switch string(name) {
		case "minValues":
			return p.eachWanted(&p.wanted, func(i int, text []byte) { p.setBound(&p.ranges[i].Min, i, text, -1) })
		case "maxValues":
			return p.eachWanted(&p.wanted, func(i int, text []byte) { p.setBound(&p.ranges[i].Max, i, text, 1) })
		case "nullCount":
			return p.eachWanted(&p.wanted, func(i int, text []byte) { p.nullCounts[i] = parseCount(text) })
		case "numRecords":
			text, err := p.decoder.ReadValue()
			numRecords = parseCount(text)
			return err == nil
		default:
			return p.decoder.SkipValue() == nil
		}
	})
	for i, input := range p.Inputs() {
		r, numNulls := &p.ranges[i], p.nullCounts[i]
		r.MaxIsPrefix = true
		if p.hasNamesake[i] {
			continue
		}
		// Writers miss the nulls that a field has from its struct.
		r.NoNull = numNulls == 0 && len(input.Path) == 1
		r.AllNull = numNulls > 0 && numNulls == numRecords && r.Min == nil && r.Max == nil
	}
	return ok
}

func (p *statsPruner) isDone() bool { return p.numMissing == 0 && !p.wantsNulls }

// eachMember calls read with each name of the next object. It must read or skip the member's value.
func (p *statsPruner) eachMember(read func(name []byte) bool) bool {
	if p.decoder.PeekKind() != '{' {
		return p.decoder.SkipValue() == nil
	}
	_, err := p.decoder.ReadToken()
	for err == nil && p.decoder.PeekKind() == '"' {
		var name []byte
		if name, err = p.decoder.ReadValue(); err != nil || !read(unquote(name)) {
			return false
		}
		if p.isDone() {
			return true
		}
	}
	_, err = p.decoder.ReadToken()
	return err == nil
}

func (p *statsPruner) eachWanted(node *statsNode, use func(input int, text []byte)) bool {
	return p.eachMember(func(name []byte) bool {
		child := node.children[string(name)]
		switch {
		case child == nil:
			return p.decoder.SkipValue() == nil
		case child.children != nil:
			return p.eachWanted(child, use)
		}
		text, err := p.decoder.ReadValue()
		if err == nil {
			use(child.input, text)
		}
		return err == nil
	})
}

func unquote(text []byte) []byte {
	if slices.Contains(text, '\\') {
		text, _ = jsontext.AppendUnquote(nil, text) // an invalid character becomes U+FFFD
		return text
	}
	return text[1 : len(text)-1]
}

func parseCount(text []byte) int64 {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

func (p *statsPruner) setBound(bound *any, input int, text []byte, direction int) {
	if *bound == nil {
		if *bound = parseBound(text, &p.Inputs()[input].Field.Type, direction); *bound != nil {
			p.numMissing--
		}
	}
}

// parseBound returns a value that surely bounds the column, or nil. direction is -1 for a minimum, and 1 for a maximum.
func parseBound(json []byte, t *vector.Type, direction int) any {
	isString := json[0] == '"'
	if isString {
		json = unquote(json)
	}
	text := string(json)
	value, err := listing.ParseValue(&text, t)
	if err != nil || t.Kind == vector.KindBinary || t.Kind == vector.KindString && !isString {
		return nil
	}
	switch value := value.(type) {
	case string:
		// U+FFFD stands for invalid bytes, or marks where a maximum was cut. It does not sort as what it replaces.
		prefix, _, _ := strings.Cut(value, "\uFFFD")
		return prefix
	case float64:
		return widenDouble(value, text, direction)
	case vector.Decimal:
		return widenDecimal(value, direction)
	case time.Time:
		return widenTime(value, text, t, direction)
	default:
		return value
	}
}

// widenDouble allows for a file that was written while the column was a float, whose 0.1 is not the double's.
func widenDouble(bound float64, text string, direction int) float64 {
	asFloat, err := strconv.ParseFloat(text, 32)
	switch {
	case err != nil:
		return bound
	case direction < 0:
		return math.Min(bound, asFloat)
	default:
		return math.Max(bound, asFloat)
	}
}

// widenDecimal allows for a writer that passes decimals through a double, as delta-rs does, and then clamps whole ones to 64 bits.
func widenDecimal(bound vector.Decimal, direction int) any {
	const exactBits = 49
	unscaled := bound.Unscaled.Big()
	if unscaled.BitLen() <= exactBits {
		return bound
	}
	if whole := bound.Rat().Num(); whole.IsInt64() && (whole.Int64() == math.MaxInt64 || whole.Int64() == math.MinInt64) {
		return nil
	}
	margin := new(big.Int).Lsh(big.NewInt(int64(direction)), uint(unscaled.BitLen()-exactBits))
	widened, err := vector.ParseDecimal(unscaled.Add(unscaled, margin).String())
	if err != nil {
		return nil
	}
	widened.Scale = bound.Scale
	return widened
}

// widenTime allows for timestamps that were cut to milliseconds, and for old zones whose offsets were cut to minutes.
func widenTime(bound time.Time, text string, t *vector.Type, direction int) time.Time {
	const lastYearOfOddOffsets = 1972
	switch {
	case t.Kind == vector.KindDate:
		return bound
	case t.UTC && bound.Year() <= lastYearOfOddOffsets && !strings.HasSuffix(text, "Z"):
		return bound.Add(time.Duration(direction) * time.Minute)
	default:
		return bound.Add(time.Duration(direction) * time.Millisecond)
	}
}
