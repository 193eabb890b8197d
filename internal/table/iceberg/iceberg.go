// Package iceberg is the file index of an Apache Iceberg table, in the formats 1 to 3.
//
// A metadata file in JSON names the snapshots. Each has a list of manifests, and each manifest
// lists data files or delete files, both in Avro. The format is that of format/spec.md in github.com/apache/iceberg.
package iceberg

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// LogFolder is the name of the folder of metadata files within a table's folder.
const LogFolder = "metadata"

// An index is one snapshot of a table. It keeps the list of manifests, and each query reads those that it needs.
type index struct {
	*metadata
	*columns
	request  *dataset.Request
	snapshot *snapshot // nil for a table that has never had rows
	table    dataset.Table
	avro     avroSchemas

	mu        sync.Mutex
	manifests []manifest // nil until a query needs them
}

// Open is the [dataset.Format] of Iceberg tables. Its path is the table's folder, or a metadata file.
func Open(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	m, err := openMetadata(ctx, &r)
	if err != nil {
		return nil, err
	}
	x := &index{metadata: m, request: &r}
	var schemaID int32
	if x.snapshot, schemaID, err = m.choose(r.Past); err == nil {
		x.columns, err = newColumns(m, schemaID, &r.Limits)
	}
	if err != nil {
		return nil, fmt.Errorf("the Iceberg table %s: %w", m.root.Path, err)
	}
	x.table = x.describe()
	x.table.Roots, x.table.IndexName = []string{m.path}, "IcebergIndex"
	if x.snapshot != nil {
		x.table.IndexName += fmt.Sprintf("[snapshot=%d]", x.snapshot.ID)
	}
	return x, nil
}

func (x *index) Table() *dataset.Table { return &x.table }

func (x *index) Files(ctx context.Context, where *filter.Predicate) ([]dataset.File, error) {
	in := &lake.LogReader{FS: x.request.FS, Limits: x.request.Limits}
	manifests, err := x.listManifests(ctx, in)
	if err != nil {
		return nil, err
	}
	first, err := x.newPruner(where)
	if err != nil {
		return nil, err
	}
	manifests = slices.DeleteFunc(slices.Clone(manifests), func(m manifest) bool { return !first.keepsManifest(&m, x.specs[m.SpecID]) })
	pruners := sync.Pool{New: func() any {
		p, _ := x.newPruner(where) // it has succeeded once
		return p
	}}
	entries := make([][]entry, len(manifests))
	err = parallel.For(ctx, x.request.Listing.Workers, len(manifests), func(ctx context.Context, i int) (err error) {
		p := pruners.Get().(*pruner)
		defer pruners.Put(p)
		entries[i], err = x.readManifest(ctx, in, &manifests[i], p)
		return err
	})
	if err != nil {
		return nil, err
	}
	return x.plan(slices.Concat(entries...), where, in)
}

func (x *index) listManifests(ctx context.Context, in *lake.LogReader) (_ []manifest, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.manifests == nil && x.snapshot != nil {
		x.manifests, err = x.readManifestList(ctx, in)
	}
	return x.manifests, err
}
