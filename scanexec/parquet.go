package scanexec

import (
	"context"
	"math"
	"time"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/iceberg"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// parquetSource is the V1 source of Parquet files. Its format finds the files of a table.
type parquetSource struct{ format dataset.Format }

// A parquetRelation is a table of Parquet files.
type parquetRelation struct {
	index      dataset.Index
	files      opener
	sizeFactor float64

	exactNames []string
	metadata   vector.Field // the hidden column
}

// readParquetOptions returns what a request says of reading files, and of finding them.
func readParquetOptions(request Request) (FileOptions, dataset.Request, error) {
	o := optionReader{request: request}
	options := FileOptions{
		IgnoreCorrupt:  option(&o, "ignoreCorruptFiles", ignoreCorruptKey, parseFlag),
		IgnoreMissing:  option(&o, "ignoreMissingFiles", ignoreMissingKey, parseFlag),
		DateTimeRebase: option(&o, "datetimeRebaseMode", dateTimeRebaseKey, parseRebase),
		Int96Rebase:    option(&o, "int96RebaseMode", int96RebaseKey, parseRebase),
		SkipChecksums:  option(&o, "skipChecksums", "", parseFlag),
		Limits:         o.limits(),
		BinaryAsString: request.settings.flag(binaryAsStringKey),
		ByFieldID:      request.settings.flag(fieldIDsKey),
	}
	wanted := dataset.Request{
		FS: request.FS, Paths: request.Paths, Listing: o.listing(), ByFieldID: options.ByFieldID, Limits: limit.Limits(options.Limits),
		MergeSchema:  option(&o, "mergeSchema", mergeSchemaKey, parseFlag),
		AllowOutside: option(&o, dataset.AllowOutsideOption, "", parseFlag),
		Past:         o.past(),
	}
	wanted.Listing.OnlyParquet, wanted.Listing.BasePath = true, option(&o, "basePath", "", asText)
	return options, wanted, o.finish()
}

func (s parquetSource) CreateRelation(ctx context.Context, schema *vector.Schema, request Request) (Relation, error) {
	options, wanted, err := readParquetOptions(request)
	if err != nil {
		return nil, err
	}
	r := &parquetRelation{files: opener{
		fs: request.FS, decryption: request.Decryption, report: request.Report, options: options,
		footers: newFooterCache(request.settings.amount(footerCacheKey)),
	}}
	r.sizeFactor, _ = parseFactor(request.settings.text(compressionFactorKey))
	wanted.Schema, wanted.Open = schema, r.files.forNewRun().openListed
	if r.index, err = s.format(ctx, wanted); err != nil {
		return nil, err
	}
	if log := r.index.Table().Log; log != nil {
		r.files.options.follow(log)
	}
	r.exactNames, r.metadata = adapt.ExactNames(r.Schema().Fields), vector.Field{Name: "_metadata", Type: metadataType}
	for r.Schema().Index(r.metadata.Name) >= 0 {
		r.metadata.Name = "_" + r.metadata.Name
	}
	return r, nil
}

// openListed returns no file and no error if the options say to ignore a corrupt or missing one.
func (o *opener) openListed(ctx context.Context, file listing.File) (*reader.File, error) {
	f, err := o.open(ctx, fileID{file.Path, file.Version, file.Size})
	if err != nil {
		return nil, o.ignoreIfAllowed(ctx, err, file.Path)
	}
	return f.File, nil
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

func (r *parquetRelation) Schema() *vector.Schema { return r.index.Table().Schema }

func (r *parquetRelation) partitionColumns() []vector.Field { return r.index.Table().Partitions }

func (r *parquetRelation) hiddenColumns() []vector.Field { return []vector.Field{r.metadata} }

func (r *parquetRelation) SizeInBytes(ctx context.Context) (int64, error) {
	files, err := r.index.Files(ctx, nil)
	if size := float64(totalSize(files)) * r.sizeFactor; size < math.MaxInt64 {
		return int64(size), err
	}
	return math.MaxInt64, err
}

func (r *parquetRelation) relisted(report func(Skipped)) Relation {
	other := *r
	other.files.report = report
	if index, ok := r.index.(dataset.Relister); ok {
		other.index = index.Relist(reportTo(report))
	}
	return &other
}

// FileOptions say how each Parquet file of a table is read.
type FileOptions struct {
	// IgnoreCorrupt drops the rest of a piece at its first error, and IgnoreMissing drops a file that no longer exists.
	// Neither ignores a file that may be valid: one that does not fit the schema, exceeds a limit, lacks a key, was
	// replaced or could not be fetched.
	IgnoreCorrupt, IgnoreMissing bool
	// ByFieldID matches the columns that have a field id by that, not by name.
	ByFieldID bool

	// These are passed on to package reader.
	BinaryAsString, SkipChecksums bool
	DateTimeRebase, Int96Rebase   reader.Rebase
	BatchSize                     int
	Limits                        reader.Limits // for each file on its own

	// These come from the log of a table.
	immutable, unmarkedVariants bool
	storedNames                 map[int32][]string
	defaults                    iceberg.Defaults
}

// matching returns the rules by which fields are matched with those of a file.
func (o *FileOptions) matching(exactNames []string) adapt.Request {
	return adapt.Request{ByFieldID: o.ByFieldID, StoredNames: o.storedNames, Default: o.defaults.Of, ExactNames: exactNames}
}

func (o *FileOptions) follow(log *dataset.LogRules) {
	o.immutable, o.ByFieldID, o.BinaryAsString = true, log.ByFieldID, false
	o.storedNames, o.defaults, o.unmarkedVariants = log.StoredNames, log.Defaults, log.UnmarkedVariants
}
