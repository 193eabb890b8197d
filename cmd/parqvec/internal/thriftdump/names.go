package thriftdump

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/file/format"
)

// A structSpec describes the fields of a struct or union of parquet.thrift, by id.
type structSpec map[int16]fieldSpec

// A fieldSpec describes a field, and also its elements if it is a list.
type fieldSpec struct {
	name   string
	fields structSpec         // of a struct
	enum   func(int32) string // of an enum
}

func enumOf[E interface {
	~int32
	fmt.Stringer
}](number int32) string {
	return E(number).String()
}

func physicalType(number int32) string {
	if t := format.Type(number); number >= 0 && int32(t) == number {
		return t.String()
	}
	return fmt.Sprintf("Type(%d)", number)
}

var convertedTypes = [...]string{
	"UTF8", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE", "TIME_MILLIS", "TIME_MICROS",
	"TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "UINT_8", "UINT_16", "UINT_32", "UINT_64",
	"INT_8", "INT_16", "INT_32", "INT_64", "JSON", "BSON", "INTERVAL",
}

func convertedType(number int32) string {
	if number >= 0 && int(number) < len(convertedTypes) {
		return convertedTypes[number]
	}
	return fmt.Sprintf("ConvertedType(%d)", number)
}

// named describes a struct whose fields count up from 1 and need only names.
func named(names ...string) structSpec {
	spec := make(structSpec, len(names))
	for i, name := range names {
		spec[int16(i+1)] = fieldSpec{name: name}
	}
	return spec
}

var fileMetaData = structSpec{
	1: {name: "version"},
	2: {name: "schema", fields: schemaElement},
	3: {name: "num_rows"},
	4: {name: "row_groups", fields: rowGroup},
	5: {name: "key_value_metadata", fields: keyValue},
	6: {name: "created_by"},
	7: {name: "column_orders", fields: named("TYPE_ORDER", "IEEE_754_TOTAL_ORDER", "INT96_TIMESTAMP_ORDER")},
	8: {name: "encryption_algorithm", fields: structSpec{
		1: {name: "AES_GCM_V1", fields: aesParameters},
		2: {name: "AES_GCM_CTR_V1", fields: aesParameters},
	}},
	9: {name: "footer_signing_key_metadata"},
}

var (
	keyValue      = named("key", "value")
	aesParameters = named("aad_prefix", "aad_file_unique", "supply_aad_prefix")
)

var schemaElement = structSpec{
	1:  {name: "type", enum: physicalType},
	2:  {name: "type_length"},
	3:  {name: "repetition_type", enum: enumOf[format.Repetition]},
	4:  {name: "name"},
	5:  {name: "num_children"},
	6:  {name: "converted_type", enum: convertedType},
	7:  {name: "scale"},
	8:  {name: "precision"},
	9:  {name: "field_id"},
	10: {name: "logicalType", fields: logicalType},
}

var logicalType = structSpec{
	1:  {name: "STRING"},
	2:  {name: "MAP"},
	3:  {name: "LIST"},
	4:  {name: "ENUM"},
	5:  {name: "DECIMAL", fields: named("scale", "precision")},
	6:  {name: "DATE"},
	7:  {name: "TIME", fields: timeType},
	8:  {name: "TIMESTAMP", fields: timeType},
	10: {name: "INTEGER", fields: named("bitWidth", "isSigned")},
	11: {name: "UNKNOWN"},
	12: {name: "JSON"},
	13: {name: "BSON"},
	14: {name: "UUID"},
	15: {name: "FLOAT16"},
	16: {name: "VARIANT", fields: named("specification_version")},
	17: {name: "GEOMETRY", fields: named("crs")},
	18: {name: "GEOGRAPHY", fields: named("crs", "algorithm")},
	19: {name: "FILE"},
}

var timeType = structSpec{
	1: {name: "isAdjustedToUTC"},
	2: {name: "unit", fields: named("MILLIS", "MICROS", "NANOS")},
}

var rowGroup = structSpec{
	1: {name: "columns", fields: columnChunk},
	2: {name: "total_byte_size"},
	3: {name: "num_rows"},
	4: {name: "sorting_columns", fields: named("column_idx", "descending", "nulls_first")},
	5: {name: "file_offset"},
	6: {name: "total_compressed_size"},
	7: {name: "ordinal"},
}

var columnChunk = structSpec{
	1: {name: "file_path"},
	2: {name: "file_offset"},
	3: {name: "meta_data", fields: columnMetaData},
	4: {name: "offset_index_offset"},
	5: {name: "offset_index_length"},
	6: {name: "column_index_offset"},
	7: {name: "column_index_length"},
	8: {name: "crypto_metadata", fields: structSpec{
		1: {name: "ENCRYPTION_WITH_FOOTER_KEY"},
		2: {name: "ENCRYPTION_WITH_COLUMN_KEY", fields: named("path_in_schema", "key_metadata")},
	}},
	9: {name: "encrypted_column_metadata"},
}

var columnMetaData = structSpec{
	1:  {name: "type", enum: physicalType},
	2:  {name: "encodings", enum: enumOf[format.Encoding]},
	3:  {name: "path_in_schema"},
	4:  {name: "codec", enum: enumOf[format.Codec]},
	5:  {name: "num_values"},
	6:  {name: "total_uncompressed_size"},
	7:  {name: "total_compressed_size"},
	8:  {name: "key_value_metadata", fields: keyValue},
	9:  {name: "data_page_offset"},
	10: {name: "index_page_offset"},
	11: {name: "dictionary_page_offset"},
	12: {name: "statistics", fields: named("max", "min", "null_count", "distinct_count", "max_value", "min_value",
		"is_max_value_exact", "is_min_value_exact", "nan_count")},
	13: {name: "encoding_stats", fields: structSpec{
		1: {name: "page_type", enum: enumOf[format.PageType]},
		2: {name: "encoding", enum: enumOf[format.Encoding]},
		3: {name: "count"},
	}},
	14: {name: "bloom_filter_offset"},
	15: {name: "bloom_filter_length"},
	16: {name: "size_statistics", fields: named("unencoded_byte_array_data_bytes",
		"repetition_level_histogram", "definition_level_histogram")},
	17: {name: "geospatial_statistics", fields: structSpec{
		1: {name: "bbox", fields: named("xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "mmin", "mmax")},
		2: {name: "geospatial_types"},
	}},
}
