package scanexec_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// tablesWithDeletes returns tables whose rows are the ids 1 and 3.
func tablesWithDeletes() map[string]fstest.MapFS {
	schema := schemaOf(vector.Field{Name: "id", ID: 1, Type: int64Type, Nullable: true})
	delta := testtable.New(schema)
	f := delta.Append(ids(1, 2, 3))
	delta.Commit()
	delta.Checkpoint(testtable.V2ParquetWithSidecars)
	for _, unread := range []string{testtable.CommitPath(0), testtable.Root + "/_delta_log/_last_checkpoint"} {
		delete(delta.Files, unread)
	}
	delta.Delete(f, testtable.ByUUID, 1)
	delta.Commit()

	iceberg := testtable.NewIceberg(schema)
	e := iceberg.Append(ids(1, 2, 3, 4))
	iceberg.Sequence++
	iceberg.DeletePositions(map[*testtable.Entry][]uint64{e: {1}})
	iceberg.DeleteEqual(e.Partition, []int32{1}, ids(4))
	iceberg.Commit()
	return map[string]fstest.MapFS{"delta": delta.Files, "iceberg": iceberg.Files}
}

// TestLinksInTables moves each file and folder of a table in turn, and leaves a link in its place.
func TestLinksInTables(t *testing.T) {
	for format, files := range tablesWithDeletes() {
		folder := t.TempDir()
		must(0, os.CopyFS(folder, files))
		// The table's own folder may be a link.
		if err := os.Symlink(testtable.Root, filepath.Join(folder, "alias")); err != nil {
			t.Skip(err)
		}
		read := func(options map[string]string) (*scanexec.Frame, error) {
			frame, err := newSession(t).Load(t.Context(), scanexec.LoadOptions{Format: format, Options: options}, filepath.Join(folder, "alias"))
			if err == nil {
				_, err = collect(frame.Batches(t.Context()))
			}
			return frame, err
		}
		must(0, fs.WalkDir(files, testtable.Root, func(name string, _ fs.DirEntry, err error) error {
			if name == testtable.Root {
				return err
			}
			t.Run(format+"/"+name, func(t *testing.T) {
				link := filepath.Join(folder, name)
				linkTo := func(target string) (undo func()) {
					must(0, os.Rename(link, target))
					must(0, os.Symlink(target, link))
					return func() {
						must(0, os.Remove(link))
						must(0, os.Rename(target, link))
					}
				}
				undo := linkTo(filepath.Join(folder, testtable.Root, "inside"))
				wantRows(t, must(read(nil)), ids(1, 3))
				undo()
				defer linkTo(filepath.Join(folder, testtable.Root+"-outside"))()
				wantError(t, failure(read(nil)), "is a link to", "allowPathsOutsideTable")
				wantRows(t, must(read(map[string]string{"allowPathsOutsideTable": "true"})), ids(1, 3))
			})
			return err
		}))
	}
}
