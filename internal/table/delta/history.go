package delta

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
)

// commitInfo is the action that describes a commit. The format leaves its contents free.
type commitInfo struct {
	InCommitTimestamp *int64 `json:"inCommitTimestamp"`
	Operation         any    `json:"operation"`
}

// History returns the commits that a table's log still has, the oldest first.
func History(ctx context.Context, r dataset.Request) ([]dataset.Version, error) {
	l, err := listLog(ctx, &r)
	if err != nil {
		return nil, err
	}
	versions := l.versions()
	infos := make([]commitInfo, len(versions))
	err = parallel.For(ctx, r.Listing.Workers, len(versions), func(ctx context.Context, i int) (err error) {
		infos[i], err = l.readInfo(ctx, versions[i])
		return err
	})
	history := l.byFileTimes()
	for i, info := range infos {
		history[i].Operation, _ = info.Operation.(string)
		history[i].IsCurrent = history[i].ID == l.latest
		if info.InCommitTimestamp != nil {
			history[i].Time = time.UnixMilli(*info.InCommitTimestamp).UTC()
		}
	}
	return history, err
}

// byFileTimes dates each commit by its file, as the protocol asks for one that states no time. Clocks
// may step back, so each is at least a millisecond after the one before.
func (l *log) byFileTimes() (history []dataset.Version) {
	for _, version := range l.versions() {
		committed := l.commits[version].ModTime.Truncate(time.Millisecond).UTC()
		if n := len(history); n > 0 && !committed.After(history[n-1].Time) {
			committed = history[n-1].Time.Add(time.Millisecond)
		}
		history = append(history, dataset.Version{ID: version, Time: committed})
	}
	return history
}

func (l *log) readInfo(ctx context.Context, version int64) (commitInfo, error) {
	in, entry := l.newReader(), l.commits[version]
	path := l.pathOf(entry.Name)
	if err := in.Charge(entry.Size); err != nil {
		return commitInfo{}, lake.InFile(path, err)
	}
	text, err := in.Read(ctx, path, 0, entry.Size)
	if err != nil {
		return commitInfo{}, err
	}
	for line := range bytes.Lines(text) {
		if !bytes.Contains(line, []byte(`"commitInfo"`)) {
			continue
		}
		var action struct {
			Info *commitInfo `json:"commitInfo"`
		}
		if err := json.Unmarshal(line, &action, lenient); err != nil {
			return commitInfo{}, errs.Corrupt("%s: %s", path, err.Error())
		}
		if action.Info != nil {
			return *action.Info, nil
		}
	}
	return commitInfo{}, nil
}

// versionAt returns the latest version that was committed at or before a time. The commits that state their time
// are the newest, and in order, so it bisects them.
func (l *log) versionAt(ctx context.Context, at time.Time) (int64, error) {
	history := l.byFileTimes()
	var failure error
	statedTime := func(v dataset.Version) (time.Time, bool) {
		info, err := l.readInfo(ctx, v.ID)
		if err != nil {
			failure = err
		}
		if info.InCommitTimestamp == nil {
			return time.Time{}, false
		}
		return time.UnixMilli(*info.InCommitTimestamp), true
	}
	end := len(history)
	if end > 0 {
		if _, isStated := statedTime(history[end-1]); isStated {
			end, _ = slices.BinarySearchFunc(history, at, func(v dataset.Version, at time.Time) int {
				if stated, ok := statedTime(v); ok && stated.After(at) {
					return 1
				}
				return -1
			})
		}
	}
	isStated := false
	if end > 0 {
		_, isStated = statedTime(history[end-1])
	}
	for !isStated && end > 0 && history[end-1].Time.After(at) {
		end--
	}
	switch {
	case failure != nil:
		return 0, failure
	case end == 0:
		return 0, fmt.Errorf("the log of the Delta table %s has no version as old as %s", l.root.Path, at.UTC().Format(time.RFC3339Nano))
	}
	version := history[end-1].ID
	if _, hasNext := l.commits[version+1]; !hasNext && version < l.latest {
		return 0, errs.Corrupt("the log of the Delta table %s lacks commit %d, so its version at %s is unknown: give a version instead",
			l.root.Path, version+1, at.UTC().Format(time.RFC3339Nano))
	}
	return version, nil
}
