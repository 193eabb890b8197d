// Package delta is the file index of a Delta Lake table.
//
// A version of a table is the result of replaying its log: the newest checkpoint at or before that
// version, and each commit after it. The format is that of PROTOCOL.md in github.com/delta-io/delta.
package delta

import (
	"context"
	"fmt"
	"sync"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// LogFolder is the name of the log within a table's folder.
const LogFolder = "_delta_log"

// A snapshot is one version of a table. Opening it reads the commits, and only the metadata of the checkpoint.
type snapshot struct {
	*segment
	*columns
	table dataset.Table

	mu       sync.Mutex
	files    []*dataFile // the live ones, once a query has needed them
	hasFiles bool
	hasStats bool // also for the files of the checkpoint
}

// Open is the [dataset.Format] of Delta tables.
func Open(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	l, err := listLog(ctx, &r)
	if err != nil {
		return nil, err
	}
	version, err := l.choose(ctx, r.Past)
	if err != nil {
		return nil, err
	}
	s := new(snapshot)
	if s.segment, err = l.readSegment(ctx, version); err != nil {
		return nil, err
	}
	if err = s.protocol.check(); err == nil {
		s.columns, err = newColumns(s.metadata, s.protocol, &r.Limits)
	}
	if err != nil {
		return nil, fmt.Errorf("version %d of the Delta table %s: %w", version, l.root.Path, err)
	}
	s.table = s.describe()
	s.table.Roots, s.table.IndexName = []string{l.root.Path}, fmt.Sprintf("DeltaIndex[version=%d]", version)
	return s, nil
}

func (s *snapshot) Table() *dataset.Table { return &s.table }

func (s *snapshot) Files(ctx context.Context, where *filter.Predicate) ([]dataset.File, error) {
	byPartition, err := s.partitioning.NewPruner(where)
	if err != nil {
		return nil, err
	}
	byStats, err := s.newStatsPruner(where)
	if err != nil {
		return nil, err
	}
	live, err := s.liveFiles(ctx, byStats != nil)
	if err != nil {
		return nil, err
	}
	kept := map[*partition]*listing.Values{} // nil for one that is ruled out
	var files []dataset.File
	for i, f := range live {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		values, isKnown := kept[f.partition]
		if !isKnown {
			if values, err = s.valuesOf(f.partition, byPartition); err != nil {
				return nil, lake.InFile(s.root.Join(f.path), err)
			}
			kept[f.partition] = values
		}
		if values == nil || byStats != nil && !byStats.mayMatch(f.stats, values) {
			continue
		}
		file, err := f.resolve(s.root)
		if err != nil {
			return nil, err
		}
		file.Partition = *values
		files = append(files, file)
	}
	return files, nil
}

// liveFiles replays the log, unless it has done so with as many statistics.
func (s *snapshot) liveFiles(ctx context.Context, withStats bool) ([]*dataFile, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.hasFiles || withStats && !s.hasStats {
		files, err := s.replay(ctx, withStats)
		if err != nil {
			return nil, err
		}
		s.files, s.hasFiles, s.hasStats = files, true, withStats || len(s.parts) == 0
	}
	return s.files, nil
}
