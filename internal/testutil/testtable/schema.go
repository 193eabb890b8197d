package testtable

import (
	"fmt"
	"slices"
	"time"

	"github.com/parqvec/parqvec/vector"
)

var typeNames = map[vector.Kind]string{
	vector.KindBool: "boolean", vector.KindInt8: "byte", vector.KindInt16: "short", vector.KindInt32: "integer", vector.KindInt64: "long",
	vector.KindFloat32: "float", vector.KindFloat64: "double", vector.KindString: "string", vector.KindBinary: "binary",
	vector.KindDate: "date", vector.KindTimestamp: "timestamp_ntz", vector.KindVariant: "variant",
}

func (t *Table) typeJSON(typ vector.Type) any {
	switch {
	case typ.Kind == vector.KindStruct:
		return t.structJSON(typ.Fields)
	case typ.Kind == vector.KindList:
		return Object{"type": "array", "elementType": t.typeJSON(typ.Fields[0].Type), "containsNull": true}
	case typ.Kind == vector.KindMap:
		return Object{"type": "map", "keyType": t.typeJSON(typ.Fields[0].Type), "valueType": t.typeJSON(typ.Fields[1].Type), "valueContainsNull": true}
	case typ.Kind == vector.KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", typ.Precision, typ.Scale)
	case typ.UTC:
		return "timestamp"
	default:
		return typeNames[typ.Kind]
	}
}

func (t *Table) structJSON(fields []vector.Field) Object {
	var all []Object
	for _, f := range fields {
		metadata := Object{}
		if t.Mapping != "" {
			metadata = Object{"delta.columnMapping.id": f.ID, "delta.columnMapping.physicalName": t.physicalName(f)}
		}
		all = append(all, Object{"name": f.Name, "type": t.typeJSON(f.Type), "nullable": true, "metadata": metadata})
	}
	return Object{"type": "struct", "fields": all}
}

func (t *Table) physicalName(f vector.Field) string {
	if t.Mapping == "" || f.ID == 0 {
		return f.Name
	}
	return fmt.Sprint("col-", f.ID)
}

// storedName is a field's name in a data file. It is misleading if ids are what counts.
func (t *Table) storedName(f vector.Field) string {
	if t.Mapping == "id" && f.ID != 0 {
		f.ID++
	}
	return t.physicalName(f)
}

func (t *Table) storedField(f vector.Field) vector.Field {
	f.Name, f.HasID, f.Type.Fields = t.storedName(f), t.Mapping == "id" && f.ID != 0, slices.Clone(f.Type.Fields)
	for i, part := range f.Type.Fields {
		f.Type.Fields[i] = t.storedField(part)
	}
	return f
}

func (t *Table) storedValue(value any, typ vector.Type) any {
	switch value := value.(type) {
	case Object:
		stored := Object{}
		for _, f := range typ.Fields {
			stored[t.storedName(f)] = t.storedValue(value[f.Name], f.Type)
		}
		return stored
	case []any:
		stored := make([]any, len(value))
		for i, element := range value {
			stored[i] = t.storedValue(element, typ.Fields[0].Type)
		}
		return stored
	case []vector.MapEntry:
		stored := make([]vector.MapEntry, len(value))
		for i, e := range value {
			stored[i] = vector.MapEntry{Key: t.storedValue(e.Key, typ.Fields[0].Type), Value: t.storedValue(e.Value, typ.Fields[1].Type)}
		}
		return stored
	default:
		return value
	}
}

func partitionText(value any, typ vector.Type) any {
	switch value := value.(type) {
	case nil:
		return nil
	case time.Time:
		if typ.Kind == vector.KindDate {
			return value.Format(time.DateOnly)
		}
		return value.Format("2006-01-02 15:04:05.999999")
	default:
		return fmt.Sprint(value)
	}
}
