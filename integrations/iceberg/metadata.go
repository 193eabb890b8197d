package iceberg

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/table/iceberg"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// metadataPath names the metadata that the catalog has sent. The name lies within the table's location,
// wherever the catalog keeps the file, so that this location is the root that no path may leave.
func (t *loadedTable) metadataPath() (string, error) {
	var metadata struct {
		Location string `json:"location"`
	}
	if err := json.Unmarshal(t.Metadata, &metadata); err != nil || metadata.Location == "" {
		return "", errs.Corrupt("the answer has no metadata with a location")
	}
	name := path.Base(t.MetadataLocation)
	if !iceberg.IsMetadataFile(name) {
		name = "current.metadata.json"
	}
	if local, isLocal := strings.CutPrefix(metadata.Location, "file:"); isLocal {
		metadata.Location = path.Clean(local)
	}
	return listing.Join(metadata.Location, iceberg.LogFolder+"/"+name), nil
}

// withFile returns a file system in which one path has the given contents.
func withFile(files storage.FS, path string, contents []byte) storage.FS {
	o := &overlay{files, path, contents}
	if slow, ok := files.(storage.ParallelFS); ok {
		return parallelOverlay{o, slow.ParallelReads()}
	}
	return o
}

type overlay struct {
	storage.FS
	path     string
	contents []byte
}

func (o *overlay) Open(ctx context.Context, path, version string) (reader.Source, error) {
	if path == o.path {
		return fetch.ReaderAt{R: bytes.NewReader(o.contents), Size: int64(len(o.contents))}, nil
	}
	return o.FS.Open(ctx, path, version)
}

type parallelOverlay struct {
	*overlay
	parallelReads int
}

func (o parallelOverlay) ParallelReads() int { return o.parallelReads }
