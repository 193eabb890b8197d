package delta

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A segment is the part of a log that makes one version.
type segment struct {
	*log
	parts    []storage.Entry // of the checkpoint, if it is in Parquet
	changes  []*actions      // a checkpoint in JSON, and then the commits
	logBytes int64           // of those

	protocol *protocol
	metadata *metadata
}

func (l *log) readSegment(ctx context.Context, version int64) (*segment, error) {
	start, texts, err := l.filesOf(version)
	if err != nil {
		return nil, err
	}
	s, in := &segment{log: l, parts: start.parts}, l.newReader()
	if len(s.parts) == 1 && strings.HasSuffix(s.parts[0].Name, ".json") {
		s.parts, texts = nil, slices.Concat(s.parts, texts)
	}
	for _, entry := range texts {
		if err := in.Charge(entry.Size); err != nil {
			return nil, lake.InFile(l.root.Path, err)
		}
		s.logBytes += entry.Size
	}
	s.changes = make([]*actions, len(texts))
	err = parallel.For(ctx, l.request.Listing.Workers, len(texts), func(ctx context.Context, i int) error {
		path := l.pathOf(texts[i].Name)
		text, err := in.Read(ctx, path, 0, texts[i].Size)
		if err != nil {
			return err
		}
		s.changes[i], err = parseActions(text, l.root)
		return lake.InFile(path, err)
	})
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(s.changes) {
		s.protocol, s.metadata = cmp.Or(s.protocol, c.protocol), cmp.Or(s.metadata, c.metadata)
	}
	for i := 0; i < len(s.parts) && (s.protocol == nil || s.metadata == nil); i++ {
		found, err := readCheckpoint(ctx, in, l.root, l.pathOf(s.parts[i].Name), s.parts[i].Size, wantsMetadata)
		if err != nil {
			return nil, err
		}
		s.protocol, s.metadata = cmp.Or(s.protocol, found.protocol), cmp.Or(s.metadata, found.metadata)
	}
	if s.protocol == nil || s.metadata == nil {
		return nil, errs.Corrupt("the log of the Delta table %s has no protocol or no metadata at version %d", l.root.Path, version)
	}
	return s, nil
}

// replay returns the live files, in the order in which the log adds them.
func (s *segment) replay(ctx context.Context, withStats bool) ([]*dataFile, error) {
	steps, err := s.readCheckpointFiles(ctx, withStats)
	if err != nil {
		return nil, err
	}
	steps = append(steps, s.changes...)
	numAdds := 0
	for _, step := range steps {
		numAdds += len(step.adds)
	}
	files, positions := make([]*dataFile, 0, numAdds), make(map[string]int, numAdds)
	for _, step := range steps {
		// A commit that changes a file's deletion vector removes the path with the old one, and adds it with the new.
		for _, f := range step.removes {
			if at, isLive := positions[f.path]; isLive && files[at].vector.id() == f.vector.id() {
				files[at] = nil
				delete(positions, f.path)
			}
		}
		for _, f := range step.adds {
			if at, isLive := positions[f.path]; isLive {
				files[at] = f
			} else {
				positions[f.path], files = len(files), append(files, f)
			}
		}
	}
	return slices.DeleteFunc(files, func(f *dataFile) bool { return f == nil }), nil
}

// readCheckpointFiles reads the data files that the checkpoint has in Parquet: in its parts, and in its sidecars.
func (s *segment) readCheckpointFiles(ctx context.Context, withStats bool) ([]*actions, error) {
	in, wants := s.newReader(), wantsFiles
	if withStats {
		wants = wantsStats
	}
	if err := in.Charge(s.logBytes); err != nil {
		return nil, err
	}
	readAll := func(files []logFile) ([]*actions, error) {
		found := make([]*actions, len(files))
		return found, parallel.For(ctx, s.request.Listing.Workers, len(files), func(ctx context.Context, i int) (err error) {
			found[i], err = readCheckpoint(ctx, in, s.root, files[i].path, files[i].size, wants)
			return err
		})
	}
	var parts, sidecars []logFile
	for _, part := range s.parts {
		parts = append(parts, logFile{s.pathOf(part.Name), part.Size})
	}
	top, err := readAll(parts)
	if err != nil {
		return nil, err
	}
	for _, found := range slices.Concat(top, s.changes) {
		for _, uri := range found.sidecars {
			path, err := s.resolveSidecar(uri)
			if err != nil {
				return nil, err
			}
			sidecars = append(sidecars, logFile{path: path})
		}
	}
	rest, err := readAll(sidecars)
	return append(top, rest...), err
}

type logFile struct {
	path string
	size int64 // 0 if unknown
}

func (s *segment) resolveSidecar(uri string) (string, error) {
	name, err := lake.Unescape(uri)
	if err != nil {
		return "", err
	}
	if lake.ParseLocation(name).IsRelative() {
		name = LogFolder + "/_sidecars/" + name
	}
	return s.root.Resolve(name)
}
