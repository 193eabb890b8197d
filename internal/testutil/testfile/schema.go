package testfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// A leaf is a column's place in the schema, and how it is to be written.
type leaf struct {
	ColumnOptions
	storage
	path           []string
	maxRep, maxDef uint16
}

func (l *leaf) name() string { return strings.Join(l.path, ".") }

// A flatSchema is a schema tree in depth-first order, as a footer has it.
type flatSchema struct {
	elements List
	leaves   []leaf
	paths    map[string]bool
}

func flatten(nodes []Node, opts *Options) *flatSchema {
	root := Struct{4: "schema", 5: int32(len(nodes))} // name, num_children
	s := &flatSchema{elements: List{root}, paths: map[string]bool{}}
	for _, node := range nodes {
		s.add(node, leaf{ColumnOptions: opts.Default}, opts.Columns)
	}
	for path := range opts.Columns {
		if !s.paths[path] {
			panic(fmt.Sprintf("testfile: options for %q, which is not in the schema", path))
		}
	}
	return s
}

// add appends a node and its descendants. l holds what the node inherits.
func (s *flatSchema) add(node Node, l leaf, options map[string]ColumnOptions) {
	l.path = append(slices.Clip(l.path), node.name)
	s.paths[l.name()] = true
	if own, ok := options[l.name()]; ok {
		l.ColumnOptions = own
	}
	if node.repetition != Required {
		l.maxDef++
	}
	if node.repetition == Repeated {
		l.maxRep++
	}

	element := Struct{3: int32(node.repetition), 4: node.name}
	if isNested(node.typ.Kind) {
		element[5] = int32(len(node.children))
	} else {
		l.storage = storageOf(node.typ, &l.ColumnOptions)
		if !l.Encoding.takes(l.physical) {
			l.Encoding = Plain
		}
		s.leaves = append(s.leaves, l)
		element[1] = int32(l.physical)
		if l.physical == physicalFixed {
			element[2] = int32(l.width)
		}
	}
	if l.physical != physicalInt96 {
		annotate(element, node.typ, l.ConvertedOnly)
	}
	maps.Copy(element, node.overrides)
	s.elements = append(s.elements, element)
	for _, child := range node.children {
		s.add(child, l, options)
	}
}

func annotate(element Struct, t vector.Type, convertedOnly bool) {
	converted, logical := annotations(t)
	if converted != noConvertedType {
		element[6] = converted
	}
	if t.Kind == vector.KindDecimal {
		element[7], element[8] = int32(t.Scale), int32(t.Precision)
	}
	if logical != nil && (!convertedOnly || converted == noConvertedType) {
		element[10] = logical
	}
}

const noConvertedType = -1

// annotations returns a type's ConvertedType and LogicalType, where it has them.
func annotations(t vector.Type) (converted int32, logical Struct) {
	switch t.Content {
	case vector.ContentEnum:
		return 4, union(4)
	case vector.ContentJSON:
		return 19, union(12)
	case vector.ContentBSON:
		return 20, union(13)
	case vector.ContentNull:
		return noConvertedType, union(11)
	}
	integer := func(bits int8, signed bool) Struct { return Struct{10: Struct{1: bits, 2: signed}} }
	switch t.Kind {
	case vector.KindString:
		return 0, union(1)
	case vector.KindMap:
		return 1, union(2)
	case vector.KindList:
		return 3, union(3)
	case vector.KindDecimal:
		return 5, Struct{5: Struct{1: int32(t.Scale), 2: int32(t.Precision)}}
	case vector.KindDate:
		return 6, union(6)
	case vector.KindTime:
		return clockAnnotations(t, 7, 7)
	case vector.KindTimestamp:
		return clockAnnotations(t, 9, 8)
	case vector.KindUint8:
		return 11, integer(8, false)
	case vector.KindUint16:
		return 12, integer(16, false)
	case vector.KindUint32:
		return 13, integer(32, false)
	case vector.KindUint64:
		return 14, integer(64, false)
	case vector.KindInt8:
		return 15, integer(8, true)
	case vector.KindInt16:
		return 16, integer(16, true)
	case vector.KindInterval:
		return 21, nil
	case vector.KindUUID:
		return noConvertedType, union(14)
	case vector.KindFloat16:
		return noConvertedType, union(15)
	default:
		return noConvertedType, nil
	}
}

// units are in the order of the TimeUnit union.
var units = []time.Duration{time.Millisecond, time.Microsecond, time.Nanosecond}

// clockAnnotations annotates times and timestamps. Their converted types imply UTC, and the one for
// microseconds is convertedMillis+1.
func clockAnnotations(t vector.Type, convertedMillis int32, logicalID int16) (converted int32, logical Struct) {
	unit := slices.Index(units, t.Unit)
	logical = Struct{logicalID: Struct{1: t.UTC, 2: union(int16(unit + 1))}}
	if !t.UTC || t.Unit == time.Nanosecond {
		return noConvertedType, logical
	}
	return convertedMillis + int32(unit), logical
}

// union returns the member of a union that has no fields of its own.
func union(id int16) Struct { return Struct{id: Struct{}} }
