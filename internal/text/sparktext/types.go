// Package sparktext prints types, values and filters as Spark does in
// printSchema, show and explain.
//
// Types take Spark's names, so an unsigned integer appears as the next wider
// signed type. Those that Spark lacks are named in its manner: float16, uuid,
// interval, time(6), duration(3), timestamp(9). The time zone is UTC. Control
// characters in names and values always appear as escapes.
package sparktext

import (
	"fmt"
	"strings"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// names holds what Spark calls a type: in SQL, and in printSchema's tree.
type names struct{ sql, tree string }

func same(name string) names { return names{name, name} }

var fractionDigits = map[time.Duration]int{time.Millisecond: 3, time.Microsecond: 6, time.Nanosecond: 9}

// namesOf returns Spark's names for t. For a nested type they leave out the children.
func namesOf(t *vector.Type) names {
	//exhaustive:ignore other kinds go by our own name
	switch t.Kind {
	case vector.KindBool:
		return same("boolean")
	case vector.KindInt8:
		return names{"tinyint", "byte"}
	case vector.KindInt16, vector.KindUint8:
		return names{"smallint", "short"}
	case vector.KindInt32, vector.KindUint16:
		return names{"int", "integer"}
	case vector.KindInt64, vector.KindUint32:
		return names{"bigint", "long"}
	case vector.KindUint64:
		return same("decimal(20,0)")
	case vector.KindFloat32:
		return same("float")
	case vector.KindFloat64:
		return same("double")
	case vector.KindDecimal:
		return same(fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale))
	case vector.KindFixedBinary:
		return same("binary")
	case vector.KindTime, vector.KindDuration:
		return same(fmt.Sprintf("%v(%d)", t.Kind, fractionDigits[t.Unit]))
	case vector.KindTimestamp:
		return same(timestampName(t))
	case vector.KindList:
		return same("array")
	default:
		return same(t.Kind.String())
	}
}

func timestampName(t *vector.Type) string {
	name := "timestamp"
	if !t.UTC {
		name += "_ntz"
	}
	if t.Unit == time.Nanosecond {
		name += "(9)"
	}
	return name
}

// TypeName returns a type's name in SQL: bigint, array<string>, struct<id:bigint,s:string>.
func TypeName(t *vector.Type) string {
	var b strings.Builder
	writeType(&b, t)
	return b.String()
}

// StructName returns the name of a struct of those fields, as in a scan's ReadSchema.
func StructName(fields []vector.Field) string {
	return TypeName(&vector.Type{Kind: vector.KindStruct, Fields: fields})
}

func writeType(b *strings.Builder, t *vector.Type) {
	b.WriteString(namesOf(t).sql)
	if t.Kind != vector.KindStruct && len(t.Fields) == 0 {
		return
	}
	b.WriteByte('<')
	for i := range t.Fields {
		if i > 0 {
			b.WriteByte(',')
		}
		if t.Kind == vector.KindStruct {
			b.WriteString(escape(t.Fields[i].Name) + ":")
		}
		writeType(b, &t.Fields[i].Type)
	}
	b.WriteByte('>')
}

// Tree returns the lines of printSchema, each with its newline.
func Tree(s *vector.Schema) string {
	var b strings.Builder
	b.WriteString("root\n")
	writeBranches(&b, " |", &vector.Type{Kind: vector.KindStruct, Fields: s.Fields})
	return b.String()
}

func writeBranches(b *strings.Builder, indent string, parent *vector.Type) {
	for i := range parent.Fields {
		field := &parent.Fields[i]
		name, nullability := escape(field.Name), "nullable"
		switch {
		case parent.Kind == vector.KindList:
			name, nullability = "element", "containsNull"
		case parent.Kind == vector.KindMap && i == 0:
			name, nullability = "key", ""
		case parent.Kind == vector.KindMap:
			name, nullability = "value", "valueContainsNull"
		}
		fmt.Fprintf(b, "%s-- %s: %s", indent, name, namesOf(&field.Type).tree)
		if nullability != "" {
			fmt.Fprintf(b, " (%s = %t)", nullability, field.Nullable)
		}
		b.WriteByte('\n')
		writeBranches(b, indent+"    |", &field.Type)
	}
}
