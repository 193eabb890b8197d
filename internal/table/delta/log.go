package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A log is the listing of a table's log. As the listing is whole, _last_checkpoint would add nothing.
type log struct {
	root        lake.Root
	request     *dataset.Request
	commits     map[int64]storage.Entry
	checkpoints []checkpoint // the whole ones, by ascending version
	latest      int64
}

// A checkpoint is the state of a table at a version, in one or more files.
type checkpoint struct {
	version int64
	parts   []storage.Entry
}

// logName matches a commit, or a checkpoint: classic, one part of several, or named by a UUID.
var logName = regexp.MustCompile(`^(\d{20})\.(?:(json)|checkpoint\.(?:parquet|(\d{10})\.(\d{10})\.parquet|[^.]+\.(?:json|parquet)))$`)

func listLog(ctx context.Context, r *dataset.Request) (*log, error) {
	l := &log{root: lake.NewRoot(r, r.Paths[0]), request: r, commits: map[int64]storage.Entry{}, latest: -1}
	entries, err := r.FS.List(ctx, l.root.Join(LogFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a Delta table, as it has no %s: %w", l.root.Path, LogFolder, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b storage.Entry) int { return cmp.Compare(a.Name, b.Name) })
	type multiPart struct{ version, numParts int64 }
	parts := map[multiPart][]storage.Entry{}
	for _, entry := range entries {
		m := logName.FindStringSubmatch(entry.Name)
		if m == nil || entry.IsDir {
			continue
		}
		version, err := strconv.ParseInt(m[1], 10, 64)
		if err != nil {
			return nil, errs.Corrupt("%s: the version is out of range", l.pathOf(entry.Name))
		}
		l.latest = max(l.latest, version)
		part, _ := strconv.ParseInt(m[3], 10, 64)
		numParts, _ := strconv.ParseInt(m[4], 10, 64)
		switch key := (multiPart{version, numParts}); {
		case m[2] != "":
			l.commits[version] = entry
		case entry.Size == 0: // its writer has only begun
		case m[3] == "":
			l.checkpoints = append(l.checkpoints, checkpoint{version, []storage.Entry{entry}})
		case part >= 1 && part <= numParts:
			parts[key] = append(parts[key], entry)
			if part == numParts && int64(len(parts[key])) == numParts {
				l.checkpoints = append(l.checkpoints, checkpoint{version, parts[key]})
			}
		}
	}
	if l.latest < 0 {
		return nil, errs.Corrupt("the Delta table %s has no commit in %s", l.root.Path, LogFolder)
	}
	return l, nil
}

func (l *log) pathOf(name string) string { return l.root.Join(LogFolder + "/" + name) }

func (l *log) newReader() *lake.LogReader {
	return &lake.LogReader{FS: l.request.FS, Limits: l.request.Limits, Root: l.root}
}

func (l *log) versions() []int64 { return slices.Sorted(maps.Keys(l.commits)) }

// choose returns the version that the user asks for.
func (l *log) choose(ctx context.Context, past dataset.Past) (int64, error) {
	switch {
	case past.Snapshot != nil || past.Ref != "":
		return 0, fmt.Errorf("%s is a Delta table, which has versions, and no snapshots, branches or tags", l.root.Path)
	case past.Version != nil && *past.Version > l.latest:
		return 0, fmt.Errorf("the Delta table %s has no version %d: its latest is %d", l.root.Path, *past.Version, l.latest)
	case past.Version != nil:
		return *past.Version, nil
	case past.Time != nil:
		return l.versionAt(ctx, *past.Time)
	default:
		return l.latest, nil
	}
}

// filesOf returns the checkpoint to start from, which may have no parts, and the commits from there up to a version.
func (l *log) filesOf(version int64) (start checkpoint, commits []storage.Entry, err error) {
	start.version = -1
	for _, c := range l.checkpoints {
		if c.version <= version {
			start = c
		}
	}
	for v := version; v > start.version; v-- {
		commit, ok := l.commits[v]
		if !ok {
			return start, nil, errs.Corrupt("version %d of the Delta table %s cannot be read: the log lacks commit %d, and a checkpoint after that. "+
				"It was lost, or cleaned up as old", version, l.root.Path, v)
		}
		commits = append(commits, commit)
	}
	slices.Reverse(commits)
	return start, commits, nil
}
