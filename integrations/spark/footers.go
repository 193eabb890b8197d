package spark

import (
	"slices"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// inference holds the settings of Spark that change the types of a file. The zero value has Spark's defaults.
type inference struct {
	NoNTZColumns bool `json:"noNTZColumns"` // inferTimestampNTZ.enabled is false
	NanosAsLong  bool `json:"nanosAsLong"`
}

// columnsOf returns a file's columns: in Spark's types, unless they go to a Transform.
func (w *Worker) columnsOf(f *reader.File, in inference) *vector.Schema {
	fields := f.Schema().Fields[:f.NumStoredColumns()] // Spark knows nothing of pandas' indexes
	if w.Transform == nil {
		fields = sparkFields(fields)
		if !hasSparkSchema(f) { // Spark takes such a schema as it is
			in.retype(fields)
		}
	}
	return &vector.Schema{Fields: fields}
}

func hasSparkSchema(f *reader.File) bool {
	return slices.ContainsFunc(f.Metadata().KeyValues, func(kv reader.KeyValue) bool {
		return kv.Key == "org.apache.spark.sql.parquet.row.metadata"
	})
}

// retype changes the timestamps among a file's fields, in place.
func (in inference) retype(fields []vector.Field) {
	for i := range fields {
		switch t := &fields[i].Type; {
		case t.Kind != vector.KindTimestamp:
			in.retype(t.Fields)
		case t.Unit == time.Nanosecond && in.NanosAsLong:
			*t = vector.Type{Kind: vector.KindInt64}
		case in.NoNTZColumns:
			t.UTC = true
		}
	}
}
