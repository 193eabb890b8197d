package testtable

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/twmb/avro"

	"github.com/parqvec/parqvec/vector"
)

func avroField(id int, name string, t any) Object {
	return Object{"field-id": id, "name": name, "type": t}
}

func optionalField(id int, name string, t any) Object { return avroField(id, name, []any{"null", t}) }

func avroRecord(name string, fields ...Object) Object {
	return Object{"type": "record", "name": name, "fields": append([]Object{}, fields...)}
}

func avroArray(items any) Object { return Object{"type": "array", "items": items} }

var manifestListSchema = avroRecord("manifest_file",
	avroField(500, "manifest_path", "string"), avroField(501, "manifest_length", "long"), avroField(502, "partition_spec_id", "int"),
	avroField(517, "content", "int"), avroField(515, "sequence_number", "long"),
	optionalField(507, "partitions", avroArray(avroRecord("r508", avroField(509, "contains_null", "boolean"),
		optionalField(518, "contains_nan", "boolean"), optionalField(510, "lower_bound", "bytes"), optionalField(511, "upper_bound", "bytes")))))

func manifestSchema(partition []vector.Type) Object {
	byID := func(id, keyID int, name, value string) Object {
		return optionalField(id, name, avroArray(avroRecord("k"+name, avroField(keyID, "key", "int"), avroField(keyID+1, "value", value))))
	}
	var fields []Object
	for i, t := range partition {
		fields = append(fields, optionalField(1000+i, fmt.Sprint("key", i), avroType(fmt.Sprint("fixed", i), t)))
	}
	return avroRecord("manifest_entry", avroField(0, "status", "int"), optionalField(3, "sequence_number", "long"),
		avroField(2, "data_file", avroRecord("r2",
			avroField(134, "content", "int"), avroField(100, "file_path", "string"), avroField(101, "file_format", "string"),
			avroField(102, "partition", avroRecord("r102", fields...)), avroField(103, "record_count", "long"), avroField(104, "file_size_in_bytes", "long"),
			byID(109, 119, "value_counts", "long"), byID(110, 121, "null_value_counts", "long"), byID(137, 138, "nan_value_counts", "long"),
			byID(125, 126, "lower_bounds", "bytes"), byID(128, 129, "upper_bounds", "bytes"),
			optionalField(131, "key_metadata", "bytes"), optionalField(135, "equality_ids", avroArray("int")), optionalField(143, "referenced_data_file", "string"),
			optionalField(144, "content_offset", "long"), optionalField(145, "content_size_in_bytes", "long"))))
}

func decimalSize(t vector.Type) int { return min(t.Precision/2+1, 16) }

func avroType(name string, t vector.Type) any {
	switch t.Kind {
	case vector.KindDecimal:
		return Object{"type": "fixed", "name": name, "size": decimalSize(t), "logicalType": "decimal", "precision": t.Precision, "scale": t.Scale}
	case vector.KindUUID:
		return Object{"type": "fixed", "name": name, "size": 16, "logicalType": "uuid"}
	case vector.KindFixedBinary:
		return Object{"type": "fixed", "name": name, "size": t.Size}
	case vector.KindDate:
		return Object{"type": "int", "logicalType": "date"}
	case vector.KindTime:
		return Object{"type": "long", "logicalType": "time-micros"}
	case vector.KindTimestamp:
		return Object{"type": "long", "logicalType": map[bool]string{true: "timestamp-nanos", false: "timestamp-micros"}[t.Unit == 1], "adjust-to-utc": t.UTC}
	case vector.KindBinary:
		return "bytes"
	default:
		return icebergType(t, nil)
	}
}

func avroValue(value any, t vector.Type) any {
	if d, ok := value.(vector.Decimal); ok {
		return twosComplement(d, decimalSize(t))
	}
	return physical(value, t)
}

var avroSchemas sync.Map // by text

// avroFile returns an object container file, with five records in a block.
func avroFile(schema Object, records []Object) []byte {
	const marker = "0123456789abcdef"
	text := string(marshal(schema))
	parsed, ok := avroSchemas.Load(text)
	if !ok { // the values are physical already
		parsed = avro.MustParse(strings.ReplaceAll(text, "logicalType", "ignored"))
		avroSchemas.Store(text, parsed)
	}
	withLength := func(data string) string { return string(binary.AppendVarint(nil, int64(len(data)))) + data }
	file := []byte("Obj\x01\x02" + withLength("avro.schema") + withLength(text) + "\x00" + marker)
	for block := range slices.Chunk(records, 5) {
		var data []byte
		for _, record := range block {
			data = must(parsed.(*avro.Schema).AppendEncode(data, record))
		}
		file = append(binary.AppendVarint(file, int64(len(block))), withLength(string(data))+marker...)
	}
	return file
}
