package scanexec_test

import (
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
)

func TestEachKindOfCheckpointStandsForItsCommits(t *testing.T) {
	for kind := range testtable.NumCheckpointKinds {
		for _, parsedStats := range []bool{false, true} {
			table := testtable.ManyFiles(12, 3)
			for storage := range testtable.NumVectorStorages {
				table.Delete(table.Live[0], storage, 0)
			}
			table.Commit()
			table.ParsedStats = parsedStats
			table.Checkpoint(kind)
			table.CleanUp(table.Version)
			delete(table.Files, testtable.CommitPath(table.Version))
			for _, f := range table.Live[:8] { // the statistics must rule these out
				delete(table.Files, "t/"+f.Path)
			}
			frame := where(load(t, newSession(t), table.Files, scanexec.LoadOptions{}), "id < 40")
			wantRows(t, must(frame.Select("id")), ids(9, 19, 29, 39))
		}
	}
}
