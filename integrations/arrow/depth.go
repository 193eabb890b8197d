package arrow

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/vector"
)

// maxStreamDepth is the most nested types around a value that the IPC readers and writers of arrow-go and Arrow C++ take.
const maxStreamDepth = 63

// checkStreamDepth refuses a schema up front that the IPC writer would fail on at its first record.
func checkStreamDepth(schema *arrow.Schema) error {
	for _, field := range schema.Fields() {
		if depth := depthOf(field.Type); depth > maxStreamDepth {
			return inColumn(field.Name, errs.Limit("its %d levels of nesting are past the limit of %d in an Arrow stream: leave the column out, or write JSON",
				depth, maxStreamDepth))
		}
	}
	return nil
}

// maxNestedMaps bounds maps within maps. arrow-go builds the arrays below a map twice, so each level doubles its time and memory.
const maxNestedMaps = 12

func checkNestedMaps(fields []vector.Field) error {
	for i := range fields {
		if n := nestedMaps(&fields[i].Type); n > maxNestedMaps {
			return inColumn(fields[i].Name, errs.Limit("its %d maps within each other are past the limit of %d for Arrow: leave the column out, or write JSON",
				n, maxNestedMaps))
		}
	}
	return nil
}

func nestedMaps(t *vector.Type) (n int) {
	for i := range t.Fields {
		n = max(n, nestedMaps(&t.Fields[i].Type))
	}
	if t.Kind == vector.KindMap {
		n++
	}
	return n
}

// depthOf counts a map as two levels, since it is a list of structs.
func depthOf(t arrow.DataType) (depth int) {
	if nested, ok := t.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			depth = max(depth, 1+depthOf(field.Type))
		}
	}
	return depth
}
