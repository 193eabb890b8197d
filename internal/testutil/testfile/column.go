package testfile

import (
	"encoding/binary"
	"fmt"
)

// A Column is the content of one leaf, for [WriteColumns].
type Column struct {
	// Rep and Def hold a level for each value, nulls and empty lists included.
	// A nil Rep makes each a row, and a nil Def makes each present.
	Rep, Def []uint16
	// Values holds those that are present, in the leaf's physical type: []bool,
	// []int32, []int64, []float32, []float64, or [][]byte for the other three.
	Values any
}

// A segment is a run of a leaf's levels with their values: a column, a chunk or a page.
type segment struct {
	rep, def []uint16 // of equal length, even where the schema needs none
	values   values
}

func (c Column) segment(l *leaf) segment {
	s := segment{c.Rep, c.Def, physicalValues(c.Values, l)}
	if s.def == nil {
		s.def = make([]uint16, s.values.len())
		for i := range s.def {
			s.def[i] = l.maxDef
		}
	}
	if s.rep == nil {
		s.rep = make([]uint16, len(s.def))
	}
	if present := count(s.def, l.maxDef); len(s.rep) != len(s.def) || present != s.values.len() {
		panic(fmt.Sprintf("testfile: column %q has %d repetition levels, %d definition levels of which %d call for a value, and %d values",
			l.name(), len(s.rep), len(s.def), present, s.values.len()))
	}
	return s
}

func physicalValues(slice any, l *leaf) values {
	v := newValues(l.width)
	var fits bool
	switch l.physical {
	case physicalBool:
		_, fits = slice.([]bool)
	case physicalInt32:
		_, fits = slice.([]int32)
	case physicalInt64:
		_, fits = slice.([]int64)
	case physicalFloat:
		_, fits = slice.([]float32)
	case physicalDouble:
		_, fits = slice.([]float64)
	default:
		if arrays, ok := slice.([][]byte); ok {
			return valuesOf(l.width, arrays)
		}
	}
	if fits {
		v.data = must(binary.Append(nil, le, slice))
	} else if slice != nil {
		panic(fmt.Sprintf("testfile: column %q is not stored as %T", l.name(), slice))
	}
	return v
}

func (s *segment) len() int      { return len(s.def) }
func (s *segment) numRows() int  { return count(s.rep, 0) }
func (s *segment) numNulls() int { return s.len() - s.values.len() }

// cut removes the first n levels with their values, and returns them.
func (s *segment) cut(n int, maxDef uint16) segment {
	present := count(s.def[:n], maxDef)
	head := segment{s.rep[:n], s.def[:n], s.values.slice(0, present)}
	*s = segment{s.rep[n:], s.def[n:], s.values.slice(present, s.values.len())}
	return head
}

// rowStart returns the index of the first level at or after i that starts a row, or the end.
func (s *segment) rowStart(i int) int {
	for i < s.len() && s.rep[i] != 0 {
		i++
	}
	return min(i, s.len())
}

// levelsIn returns the number of levels in the first numRows rows.
func (s *segment) levelsIn(numRows int) (n int) {
	for range numRows {
		n = s.rowStart(n + 1)
	}
	return n
}

func count(levels []uint16, level uint16) (n int) {
	for _, l := range levels {
		if l == level {
			n++
		}
	}
	return n
}
