package spark

import (
	"cmp"
	"slices"
	"time"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// inference holds the settings of Spark that change an inferred schema. The zero value has Spark's defaults.
type inference struct {
	StringPartitions bool `json:"stringPartitions"` // partitionColumnTypeInference.enabled is false
	NTZPartitions    bool `json:"ntzPartitions"`    // timestampType is TIMESTAMP_NTZ
	LegacyTimeParser bool `json:"legacyTimeParser"` // legacy.timeParserPolicy is LEGACY
	NoNTZColumns     bool `json:"noNTZColumns"`     // inferTimestampNTZ.enabled is false
	NanosAsLong      bool `json:"nanosAsLong"`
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

func (in inference) partitionType(g guess) vector.Type {
	switch {
	case in.StringPartitions:
		return atoms["string"]
	case in.NTZPartitions && g.kind == vector.KindTimestamp:
		return atoms["timestamp_ntz"]
	default:
		return g.vectorType()
	}
}

// repack applies spark.sql.files.maxPartitionNum as Spark does: it packs the same pieces, longest first, into larger splits.
// The result may still have more than maxSplits, and 0 means no maximum.
func repack(splits []scanexec.Split, maxSplits, openCost int64) (packed []scanexec.Split) {
	if maxSplits <= 0 || int64(len(splits)) <= maxSplits {
		return splits
	}
	var pieces []scanexec.Piece
	for i := range splits {
		pieces = append(pieces, splits[i].Pieces...)
	}
	slices.SortStableFunc(pieces, func(a, b scanexec.Piece) int { return cmp.Compare(b.End-b.Start, a.End-a.Start) })
	openCost = min(openCost, 1<<40) // keeps the sums in range
	size := (sizeOf(splits) + openCost*int64(len(pieces)) + maxSplits - 1) / maxSplits
	var used int64
	for _, piece := range pieces {
		length := piece.End - piece.Start
		if len(packed) == 0 || used+length > size {
			packed, used = append(packed, splits[0]), 0
			packed[len(packed)-1].Pieces = nil
		}
		last := &packed[len(packed)-1]
		last.Pieces = append(last.Pieces, piece)
		used += length + openCost
	}
	return packed
}
