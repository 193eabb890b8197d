package scanexec

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/evolve"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// parquetSource is the V1 file source.
type parquetSource struct{}

// A parquetRelation is a table of Parquet files in partition directories.
type parquetRelation struct {
	fs         storage.FS
	decryption func(path string) reader.Decryption
	report     func(Skipped)
	index      *listing.Index
	options    FileOptions
	sizeFactor float64

	schema     *vector.Schema
	exactNames []string
	partitions []vector.Field
	metadata   vector.Field // the hidden column
}

func (parquetSource) CreateRelation(ctx context.Context, schema *vector.Schema, request Request) (Relation, error) {
	o := optionReader{request: request}
	r := &parquetRelation{fs: request.FS, decryption: request.Decryption, report: request.Report, options: FileOptions{
		IgnoreCorrupt:  option(&o, "ignoreCorruptFiles", ignoreCorruptKey, parseFlag),
		IgnoreMissing:  option(&o, "ignoreMissingFiles", ignoreMissingKey, parseFlag),
		DateTimeRebase: option(&o, "datetimeRebaseMode", dateTimeRebaseKey, parseRebase),
		Int96Rebase:    option(&o, "int96RebaseMode", int96RebaseKey, parseRebase),
		SkipChecksums:  option(&o, "skipChecksums", "", parseFlag),
		Limits:         o.limits(),
		BinaryAsString: request.settings.flag(binaryAsStringKey),
		ByFieldID:      request.settings.flag(fieldIDsKey),
	}}
	r.sizeFactor, _ = parseFactor(request.settings.text(compressionFactorKey))
	merge := option(&o, "mergeSchema", mergeSchemaKey, parseFlag)
	var err error
	if r.index, err = o.list(ctx, true, schema); err != nil {
		return nil, err
	}
	if schema == nil {
		if schema, err = r.inferSchema(ctx, merge); err != nil {
			return nil, err
		}
	}
	r.setSchema(evolve.Nullable(schema))
	return r, nil
}

func (r *parquetRelation) inferSchema(ctx context.Context, merge bool) (*vector.Schema, error) {
	var schema *vector.Schema
	var firstPath string
	for file, err := range r.index.SchemaFiles(ctx, merge) {
		if err != nil {
			return nil, err
		}
		f, err := r.options.open(ctx, SplitOptions{FS: r.fs, Decryption: r.decryption}, file)
		if err != nil {
			if err = r.options.excuse(ctx, err, file.Path, r.report); err != nil {
				return nil, err
			}
			continue
		}
		found := f.Schema()
		if err := f.Close(); err != nil || !merge {
			return found, err
		}
		if schema == nil {
			schema, firstPath = found, file.Path
		} else if schema, err = evolve.Merge(schema, found); err != nil {
			return nil, fmt.Errorf("cannot merge the schema of %s into that of %s and the files between: %w; give a schema that both can be read as", file.Path, firstPath, err)
		}
	}
	if schema == nil {
		return nil, fmt.Errorf("cannot infer a schema: there is no Parquet file to read in %s", strings.Join(r.index.Roots(), ", "))
	}
	return schema, nil
}

// setSchema adds the partition columns. One that the files have too keeps its place, but not its type.
func (r *parquetRelation) setSchema(data *vector.Schema) {
	r.exactNames = evolve.ExactNames(data.Fields)
	fields := slices.Clone(data.Fields)
	r.partitions = slices.Clone(r.index.PartitionSchema().Fields)
	for i, partition := range r.partitions {
		at := data.Index(partition.Name)
		if at < 0 {
			at = slices.IndexFunc(data.Fields, func(f vector.Field) bool { return strings.EqualFold(f.Name, partition.Name) })
		}
		if at >= 0 {
			fields[at] = r.partitions[i]
		} else {
			fields = append(fields, r.partitions[i])
		}
	}
	r.schema, r.metadata = &vector.Schema{Fields: fields}, vector.Field{Name: "_metadata", Type: metadataType}
	for r.schema.Index(r.metadata.Name) >= 0 {
		r.metadata.Name = "_" + r.metadata.Name
	}
}

var metadataType = vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{
	{Name: "file_path", Type: vector.Type{Kind: vector.KindString}},
	{Name: "file_name", Type: vector.Type{Kind: vector.KindString}},
	{Name: "file_size", Type: vector.Type{Kind: vector.KindInt64}},
	{Name: "file_block_start", Type: vector.Type{Kind: vector.KindInt64}},
	{Name: "file_block_length", Type: vector.Type{Kind: vector.KindInt64}},
	{Name: "file_modification_time", Type: vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}},
	{Name: "row_index", Type: vector.Type{Kind: vector.KindInt64}},
}}

func (r *parquetRelation) Schema() *vector.Schema { return r.schema }

func (r *parquetRelation) NewScan(context.Context, Query) (Scan, error) {
	return Scan{}, errors.New("a table of Parquet files is planned as a FileScan")
}

func (r *parquetRelation) SizeInBytes(ctx context.Context) (int64, error) {
	files, _, err := r.index.Files(ctx, nil)
	if size := float64(totalSize(files)) * r.sizeFactor; size < math.MaxInt64 {
		return int64(size), err
	}
	return math.MaxInt64, err
}

// FileOptions say how each Parquet file of a table is read.
type FileOptions struct {
	// IgnoreCorrupt drops the rest of a piece at its first fault, and IgnoreMissing a file that is gone.
	// A file that is past a limit, lacks a key, was replaced or could not be fetched may be sound, so that stays an error.
	IgnoreCorrupt, IgnoreMissing bool
	// ByFieldID matches the columns that have a field id by that, not by name.
	ByFieldID bool

	// These are the reader's.
	BinaryAsString, SkipChecksums bool
	DateTimeRebase, Int96Rebase   reader.Rebase
	BatchSize                     int
	Limits                        reader.Limits // for each file on its own

	_ [0]func() // not comparable, so that it can gain any field
}
