package spark

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A fileIndex is what Spark's file index made of a [fileListing].
type fileIndex struct {
	PartitionSchema sparkSchema `json:"partitionSchema"`
	// SchemaFiles are those that a schema may be inferred from, with the summary files.
	SchemaFiles []listedFile `json:"schemaFiles"`
	// Partitions are those that Spark has not pruned.
	Partitions []struct {
		Values []*string    `json:"values"` // timestamps are in UTC
		Files  []listedFile `json:"files"`
	} `json:"partitions"`
}

// open returns the index as scanexec takes it. schemaOf gives the columns of one file.
func (x *fileIndex) open(ctx context.Context, r dataset.Request, schemaOf func(*reader.File) *vector.Schema) (dataset.Index, error) {
	if x.PartitionSchema.Schema == nil {
		return nil, errors.New("the connector's request has no partition schema")
	}
	keys := x.PartitionSchema.Fields
	partitioning, err := listing.NewPartitioning(keys)
	if err != nil {
		return nil, err
	}
	var stored *vector.Schema
	if r.Schema != nil { // Spark moves the partition columns of a given schema to its end
		isKey := func(f vector.Field) bool { return listing.FieldNamed(keys, f.Name) >= 0 }
		stored = &vector.Schema{Fields: slices.DeleteFunc(slices.Clone(r.Schema.Fields), isKey)}
	} else if stored, err = x.inferSchema(ctx, r, schemaOf); err != nil {
		return nil, err
	}
	index := &dataset.List{Described: dataset.NewTable(adapt.Nullable(stored), partitioning, r.Paths), Partitioning: partitioning}
	for _, partition := range x.Partitions {
		if len(partition.Values) != len(keys) {
			return nil, fmt.Errorf("the connector's request has %d partition values for %d columns", len(partition.Values), len(keys))
		}
		pairs := make([]listing.Pair, len(keys))
		for i, value := range partition.Values {
			pairs[i] = listing.Pair{Key: keys[i].Name, Value: value}
		}
		for _, listed := range partition.Files {
			file := listed.file()
			file.Pairs = pairs
			index.All = append(index.All, file)
		}
	}
	return index, nil
}

// inferSchema reads the footers that Spark would: that of a summary file, or else of the first file. A merge reads all,
// with the summaries last. Spark cannot read them itself, since only the worker has the keys and the credentials.
func (x *fileIndex) inferSchema(ctx context.Context, r dataset.Request, schemaOf func(*reader.File) *vector.Schema) (*vector.Schema, error) {
	slices.SortFunc(x.SchemaFiles, func(a, b listedFile) int { return strings.Compare(a.Path, b.Path) })
	var common, full, data []listing.File
	for _, listed := range x.SchemaFiles {
		switch name := path.Base(listed.Path); {
		case listed.Size == 0:
		case name == listing.CommonSummary:
			common = append(common, listed.file())
		case name == listing.FullSummary:
			full = append(full, listed.file())
		default:
			data = append(data, listed.file())
		}
	}
	if r.MergeSchema {
		return r.InferSchema(ctx, slices.Concat(data, full, common), schemaOf)
	}
	for _, file := range slices.Concat(common, full, data) {
		if schema, err := r.InferSchema(ctx, []listing.File{file}, schemaOf); !errors.Is(err, dataset.ErrNoSchema) {
			return schema, err
		}
	}
	return r.InferSchema(ctx, nil, schemaOf)
}
