package arrow

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A mapping is the Arrow field for a column or a nested field, with the function that converts its values.
type mapping struct {
	arrow.Field
	fill  filler
	parts []mapping
}

func mapFields(fields []vector.Field, opts Options) ([]mapping, error) {
	mappings := make([]mapping, len(fields))
	for i := range fields {
		field, m := &fields[i], &mappings[i]
		m.Field = arrow.Field{Name: string(appendValid(nil, []byte(field.Name))), Nullable: field.Nullable, Metadata: metadataOf(field)}
		opts := opts
		opts.Views = opts.Views && m.Metadata.FindKey(ipc.ExtensionTypeKeyName) < 0 // not all consumers take an extension of views
		var err error
		if m.parts, err = mapFields(partsOf(&field.Type), opts); err == nil {
			m.Type, m.fill, err = mapType(&field.Type, arrowFields(m.parts), opts)
		}
		if err != nil {
			return nil, inColumn(field.Name, err)
		}
	}
	return mappings, nil
}

func partsOf(t *vector.Type) []vector.Field {
	if t.Kind != vector.KindVariant {
		return t.Fields
	}
	binary := vector.Type{Kind: vector.KindBinary}
	return []vector.Field{column.VariantMetadata: {Name: "metadata", Type: binary}, column.VariantValue: {Name: "value", Type: binary}}
}

func arrowFields(mappings []mapping) []arrow.Field {
	fields := make([]arrow.Field, len(mappings))
	for i := range mappings {
		fields[i] = mappings[i].Field
	}
	return fields
}

func inColumn(name string, err error) error { return fmt.Errorf("column %q: %w", name, err) }

// sameBytes holds the types without parameters whose slots Arrow stores as a vector does.
var sameBytes = map[vector.Kind]arrow.DataType{
	vector.KindInt8:    arrow.PrimitiveTypes.Int8,
	vector.KindInt16:   arrow.PrimitiveTypes.Int16,
	vector.KindInt32:   arrow.PrimitiveTypes.Int32,
	vector.KindInt64:   arrow.PrimitiveTypes.Int64,
	vector.KindUint8:   arrow.PrimitiveTypes.Uint8,
	vector.KindUint16:  arrow.PrimitiveTypes.Uint16,
	vector.KindUint32:  arrow.PrimitiveTypes.Uint32,
	vector.KindUint64:  arrow.PrimitiveTypes.Uint64,
	vector.KindFloat16: arrow.FixedWidthTypes.Float16,
	vector.KindFloat32: arrow.PrimitiveTypes.Float32,
	vector.KindFloat64: arrow.PrimitiveTypes.Float64,
	vector.KindDate:    arrow.PrimitiveTypes.Date32,
}

var units = map[time.Duration]arrow.TimeUnit{
	time.Second: arrow.Second, time.Millisecond: arrow.Millisecond, time.Microsecond: arrow.Microsecond, time.Nanosecond: arrow.Nanosecond,
}

// mapType is the one place that picks an Arrow type. The parts are those of a nested type.
func mapType(t *vector.Type, parts []arrow.Field, opts Options) (arrow.DataType, filler, error) {
	if t.Content == vector.ContentNull {
		return arrow.Null, fillNulls, nil
	}
	if t.Categorical && (t.Kind == vector.KindString || t.Kind == vector.KindBinary) {
		opts.Views = false // entries are few, and every consumer reads these
		entries, fill, err := mapType(&vector.Type{Kind: t.Kind}, nil, opts)
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: entries, Ordered: t.Ordered}, categorical(fill), err
	}
	if same, ok := sameBytes[t.Kind]; ok {
		return same, fillFixed, nil
	}
	//exhaustive:ignore sameBytes has the plain numbers, and any other kind is an error
	switch t.Kind {
	case vector.KindBool:
		return arrow.FixedWidthTypes.Boolean, fillBools, nil
	case vector.KindString:
		if opts.Views {
			return arrow.BinaryTypes.StringView, fillViews, nil
		}
		return arrow.BinaryTypes.String, fillStrings, nil
	case vector.KindBinary:
		if opts.Views {
			return arrow.BinaryTypes.BinaryView, fillViews, nil
		}
		return arrow.BinaryTypes.Binary, fillBinary, nil
	case vector.KindFixedBinary, vector.KindUUID:
		return &arrow.FixedSizeBinaryType{ByteWidth: t.Width()}, fillFixed, nil
	case vector.KindDecimal:
		precision, scale := int32(t.Precision), int32(t.Scale)
		switch t.Width() {
		case 8: // few programs read Arrow's decimal64
			return &arrow.Decimal128Type{Precision: precision, Scale: scale}, converting(widenDecimals), nil
		case 16:
			return &arrow.Decimal128Type{Precision: precision, Scale: scale}, fillFixed, nil
		default:
			return &arrow.Decimal256Type{Precision: precision, Scale: scale}, fillFixed, nil
		}
	case vector.KindTime:
		if t.Unit == time.Millisecond {
			return arrow.FixedWidthTypes.Time32ms, converting(narrowTimes), nil
		}
		return &arrow.Time64Type{Unit: units[t.Unit]}, fillFixed, nil
	case vector.KindTimestamp:
		timestamp := &arrow.TimestampType{Unit: units[t.Unit]}
		if t.UTC {
			timestamp.TimeZone = cmp.Or(t.Zone, "UTC")
		}
		switch {
		case !t.HasNanos:
			return timestamp, fillFixed, nil
		case opts.Int96Nanos:
			timestamp.Unit = arrow.Nanosecond
			return timestamp, fillNanos, nil
		default:
			return timestamp, fillWholeMicros, nil
		}
	case vector.KindDuration:
		return &arrow.DurationType{Unit: units[t.Unit]}, fillFixed, nil
	case vector.KindInterval:
		return arrow.FixedWidthTypes.MonthDayNanoInterval, converting(signIntervals), nil
	case vector.KindList:
		if t.Size > 0 {
			return arrow.FixedSizeListOfField(int32(t.Size), parts[0]), fillFixedLists, nil
		}
		return arrow.ListOfField(parts[0]), fillLists, nil
	case vector.KindMap:
		parts[0].Nullable = false
		return arrow.MapOfFields(parts[0], parts[1]), fillMaps, nil
	case vector.KindStruct, vector.KindVariant:
		return arrow.StructOf(parts...), fillStructs, nil
	default:
		return nil, nil, errs.Unsupported("%v has no Arrow type", t)
	}
}

// metadataOf names canonical extension types as the IPC format does. That spares
// programs arrow-go's package of extensions, which links its Parquet schema and Thrift.
func metadataOf(field *vector.Field) arrow.Metadata {
	pairs := map[string]string{}
	if name, details := extensionOf(&field.Type); name != "" {
		pairs[ipc.ExtensionTypeKeyName], pairs[ipc.ExtensionMetadataKeyName] = name, details
	}
	if field.HasID {
		pairs["PARQUET:field_id"] = strconv.Itoa(int(field.ID))
	}
	return arrow.MetadataFrom(pairs)
}

func extensionOf(t *vector.Type) (name, details string) {
	switch {
	case t.Kind == vector.KindUUID:
		return "arrow.uuid", ""
	case t.Kind == vector.KindVariant:
		return "arrow.parquet.variant", ""
	case t.Content == vector.ContentJSON:
		return "arrow.json", ""
	case t.Content == vector.ContentGeometry:
		return "geoarrow.wkb", fmt.Sprintf(`{%s}`, crsJSON(t.CRS))
	case t.Content == vector.ContentGeography:
		return "geoarrow.wkb", fmt.Sprintf(`{%s,"edges":%s}`, crsJSON(t.CRS), jsonform.Quote(t.Edges))
	default:
		return "", ""
	}
}

// crsJSON gives the members by which GeoArrow states a CRS.
func crsJSON(crs string) string {
	if id, ok := strings.CutPrefix(crs, "srid:"); ok {
		return `"crs":` + jsonform.Quote(id) + `,"crs_type":"srid"`
	}
	if strings.HasPrefix(crs, "{") && json.Valid([]byte(crs)) {
		return `"crs":` + crs + `,"crs_type":"projjson"`
	}
	return `"crs":` + jsonform.Quote(crs)
}
