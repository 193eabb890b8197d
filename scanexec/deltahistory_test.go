package scanexec_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// datedTable has the id v in its version v of five. From the version firstStated on, a commit states a time,
// half an hour after testtable.TimeOf, and its file has a misleading one.
func datedTable(firstStated int) (table *testtable.Table, times []time.Time) {
	table = testtable.New(idSchema)
	for v := range 5 {
		info, at := object{"operation": "WRITE", "timestamp": 0}, testtable.TimeOf(v)
		if v >= firstStated {
			at = at.Add(30 * time.Minute)
			info["inCommitTimestamp"] = at.UnixMilli()
		}
		table.Stage("commitInfo", info)
		if v > 0 {
			table.Remove(table.Live[0])
		}
		table.Append(ids(int64(v)))
		table.Commit()
		if times = append(times, at); v >= firstStated {
			table.Files[testtable.CommitPath(v)].ModTime = testtable.TimeOf(100 * (v%2*2 - 1))
		}
	}
	return table, times
}

func asOfTime(at time.Time) options { return options{"timestampAsOf": at.Format(time.RFC3339Nano)} }

func TestDeltaTimes(t *testing.T) {
	for firstStated := range 6 {
		table, times := datedTable(firstStated)
		wantTableError(t, table.Files, asOfTime(times[0].Add(-time.Millisecond)), nil, "no version as old as")
		var want []scanexec.TableVersion
		for v, at := range times {
			wantTableRows(t, table.Files, asOfTime(at), ids(int64(v)))
			wantTableRows(t, table.Files, asOfTime(at.Add(time.Hour-time.Millisecond)), ids(int64(v)))
			want = append(want, scanexec.TableVersion{ID: int64(v), Time: at, Operation: "WRITE", IsCurrent: v == 4})
		}
		history := func() []scanexec.TableVersion {
			return must(scanexec.NewSession().History(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(table.Files)}, "t"))
		}
		if diff := cmp.Diff(want, history()); diff != "" {
			t.Errorf("times stated from version %d: %s", firstStated, diff)
		}

		table.Checkpoint(testtable.Classic)
		table.CleanUp(3)
		wantTableError(t, table.Files, asOfTime(times[3]), reader.ErrCorrupt, "version 3", "cleaned up")
		if diff := cmp.Diff(want[3:], history()); diff != "" {
			t.Errorf("times stated from version %d, after a clean-up: %s", firstStated, diff)
		}
	}
}

func TestCommitsAreInOrderThoughTheClockStepsBack(t *testing.T) {
	table, times := datedTable(5)
	table.Files[testtable.CommitPath(2)].ModTime = times[0]
	wantTableRows(t, table.Files, asOfTime(times[1]), ids(1))
	wantTableRows(t, table.Files, asOfTime(times[1].Add(time.Millisecond)), ids(2))
}

func TestATimeBeforeALostCommitHasNoKnownVersion(t *testing.T) {
	for _, firstStated := range []int{0, 5} {
		table, times := datedTable(firstStated)
		table.Checkpoint(testtable.Classic)
		delete(table.Files, testtable.CommitPath(4))
		wantTableRows(t, table.Files, nil, ids(4))
		wantTableError(t, table.Files, asOfTime(times[3].Add(time.Minute)), reader.ErrCorrupt, "lacks commit 4")
	}
}

func TestACatalogTableFollowsItsLog(t *testing.T) {
	table, s := threeCommits(), scanexec.NewSession()
	opts := scanexec.LoadOptions{FS: storage.FromFS(table.Files)}
	created := must(s.CreateTable(t.Context(), "present", opts, "t"))
	opts.Options = options{"versionAsOf": "0"}
	must(s.CreateTable(t.Context(), "past", opts, "t"))
	earlier := must(s.Table("present"))
	wantRows(t, earlier, ids(0, 1, 2, 3, 4, 5))

	table.Remove(table.Live[0])
	table.Delete(table.Live[1], testtable.ByUUID, 0)
	table.Commit()
	wantRows(t, must(s.Table("present")), ids(2, 3, 5))
	wantRows(t, must(s.SQL("SELECT id FROM present WHERE id > 2")), ids(3, 5))
	wantRows(t, must(s.Table("past")), ids(0, 1))
	wantRows(t, earlier, ids(0, 1, 2, 3, 4, 5))
	wantRows(t, created, ids(0, 1, 2, 3, 4, 5))

	table.Schema = schemaOf(field("id", int64Type), field("more", stringType))
	table.StageMetadata()
	table.Commit()
	if _, err := must(s.Table("present")).Count(t.Context()); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("after a change of the columns, got error %v", err)
	}
}
