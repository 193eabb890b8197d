package scanexec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/storedschema"
	"github.com/parqvec/parqvec/vector"
)

// splitVersion is the version of a split's JSON. The types here define that JSON. They are separate from the public ones,
// so that renaming a field cannot change what is stored. Version 2 only adds keys, so the same code reads version 1.
const splitVersion = 2

type splitJSON struct {
	Version          int                  `json:"version"`
	Pieces           []pieceJSON          `json:"pieces"`
	Schema           []storedschema.Field `json:"schema"`
	PartitionColumns []string             `json:"partitionColumns,omitempty"`
	MetadataColumn   string               `json:"metadataColumn,omitempty"`
	ExactNames       []string             `json:"exactNames,omitempty"`
	Inference        *inferenceJSON       `json:"inference,omitempty"`
	Filter           *filter.Predicate    `json:"filter,omitempty"`
	Columns          []string             `json:"columns"` // null is all, [] is none
	Limit            *int64               `json:"limit"`

	IgnoreCorrupt  bool   `json:"ignoreCorruptFiles,omitempty"`
	IgnoreMissing  bool   `json:"ignoreMissingFiles,omitempty"`
	ByFieldID      bool   `json:"byFieldId,omitempty"`
	BinaryAsString bool   `json:"binaryAsString,omitempty"`
	SkipChecksums  bool   `json:"skipChecksums,omitempty"`
	DateTimeRebase string `json:"datetimeRebaseMode"`
	Int96Rebase    string `json:"int96RebaseMode"`
	BatchSize      int    `json:"batchSize,omitempty"`

	Immutable        bool               `json:"immutableFiles,omitempty"`
	UnmarkedVariants bool               `json:"unmarkedVariants,omitempty"`
	StoredNames      map[int32][]string `json:"storedNames,omitzero"`
	Defaults         map[int32]string   `json:"defaults,omitempty"`

	Limits map[string]int64 `json:"limits,omitempty"`
}

type inferenceJSON struct {
	Columns    *[]storedschema.Field `json:"columns,omitempty"`
	AllColumns bool                  `json:"allColumns,omitempty"`
}

type pieceJSON struct {
	Path            string       `json:"path"`
	Start           int64        `json:"start"`
	End             int64        `json:"end"`
	FileSize        int64        `json:"fileSize"`
	ModTime         time.Time    `json:"modTime"`
	FileVersion     string       `json:"fileVersion,omitempty"`
	PartitionValues []*string    `json:"partitionValues,omitempty"`
	MissingKeys     []int        `json:"missingKeys,omitempty"`
	Deletes         *deletes.Set `json:"deletes,omitempty"`
	NumRows         int64        `json:"fileRows,omitempty"`
	NeededIDs       []int32      `json:"neededFieldIds,omitempty"`
}

// MarshalJSON writes the split in a form that every later release reads.
// A filter that holds a function, or text that is not UTF-8, is an error.
func (s Split) MarshalJSON() ([]byte, error) {
	if s.Schema == nil {
		return nil, errors.New("the split has no schema")
	}
	o := s.Options
	stored := splitJSON{
		Version: splitVersion, PartitionColumns: s.PartitionColumns, MetadataColumn: s.MetadataColumn,
		ExactNames: s.ExactNames, Filter: s.Filter, Columns: s.Columns, Limit: s.Limit,
		IgnoreCorrupt: o.IgnoreCorrupt, IgnoreMissing: o.IgnoreMissing, ByFieldID: o.ByFieldID, BinaryAsString: o.BinaryAsString,
		SkipChecksums: o.SkipChecksums, DateTimeRebase: rebaseNames[o.DateTimeRebase], Int96Rebase: rebaseNames[o.Int96Rebase], BatchSize: o.BatchSize,
		Limits: (*limit.Limits)(&o.Limits).Changed(), Immutable: o.immutable, UnmarkedVariants: o.unmarkedVariants, StoredNames: o.storedNames, Defaults: o.defaults,
	}
	// Collect the strings to check them, since encoding/json silently replaces invalid UTF-8.
	var texts []string
	stored.Schema = storedschema.Of(s.Schema.Fields, &texts)
	if in := s.inference; in != nil {
		stored.Inference = &inferenceJSON{AllColumns: in.AllColumns}
		if in.Columns != nil {
			stored.Inference.Columns = new(append([]storedschema.Field{}, storedschema.Of(in.Columns.Fields, &texts)...))
		}
	}
	for _, piece := range s.Pieces {
		stored.Pieces, texts = append(stored.Pieces, pieceJSON{
			piece.Path, piece.Start, piece.End, piece.FileSize, piece.ModTime, piece.FileVersion,
			piece.PartitionValues, piece.MissingKeys, piece.deletes, piece.numRows, piece.neededIDs,
		}), append(texts, piece.Path, piece.FileVersion)
		for _, value := range piece.PartitionValues {
			if value != nil {
				texts = append(texts, *value)
			}
		}
	}
	if i := slices.IndexFunc(texts, func(text string) bool { return !utf8.ValidString(text) }); i >= 0 {
		return nil, fmt.Errorf("a split cannot be serialised with %q in it, which is not UTF-8", texts[i])
	}
	return json.Marshal(stored)
}

// UnmarshalJSON reads what MarshalJSON writes, and checks it.
func (s *Split) UnmarshalJSON(data []byte) error {
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return err
	}
	if header.Version < 1 || header.Version > splitVersion {
		return fmt.Errorf("the split has version %d, and this release reads versions 1 to %d", header.Version, splitVersion)
	}
	var stored splitJSON
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // a key from a later release might change the result
	if err := decoder.Decode(&stored); err != nil {
		return fmt.Errorf("the split: %w", err)
	}
	dateTimeRebase, dateTimeErr := parseRebase(stored.DateTimeRebase)
	int96Rebase, int96Err := parseRebase(stored.Int96Rebase)
	if err := errors.Join(dateTimeErr, int96Err); err != nil {
		return fmt.Errorf("the split's rebase mode: %w", err)
	}
	*s = Split{
		Schema: &vector.Schema{Fields: storedschema.Fields(stored.Schema)}, PartitionColumns: stored.PartitionColumns, MetadataColumn: stored.MetadataColumn,
		ExactNames: stored.ExactNames, Filter: stored.Filter, Columns: stored.Columns, Limit: stored.Limit,
		Options: FileOptions{
			IgnoreCorrupt: stored.IgnoreCorrupt, IgnoreMissing: stored.IgnoreMissing, ByFieldID: stored.ByFieldID, BinaryAsString: stored.BinaryAsString,
			SkipChecksums: stored.SkipChecksums, DateTimeRebase: dateTimeRebase, Int96Rebase: int96Rebase, BatchSize: stored.BatchSize,
			immutable: stored.Immutable, unmarkedVariants: stored.UnmarkedVariants, storedNames: stored.StoredNames, defaults: stored.Defaults,
		},
	}
	if in := stored.Inference; in != nil {
		s.inference = &inference{AllColumns: in.AllColumns}
		if in.Columns != nil {
			s.inference.Columns = &vector.Schema{Fields: storedschema.Fields(*in.Columns)}
		}
	}
	for name, value := range stored.Limits {
		if err := (*limit.Limits)(&s.Options.Limits).Set(name, value); err != nil {
			return fmt.Errorf("the split's limits: %w", err)
		}
	}
	for _, piece := range stored.Pieces {
		s.Pieces = append(s.Pieces, Piece{
			piece.Path, piece.Start, piece.End, piece.FileSize, piece.ModTime, piece.FileVersion,
			piece.PartitionValues, piece.MissingKeys, piece.Deletes, piece.NumRows, piece.NeededIDs, nil,
		})
	}
	return s.check()
}
