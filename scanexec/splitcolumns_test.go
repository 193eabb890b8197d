package scanexec_test

import (
	"strings"
	"testing"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func TestSplitWithAnUnknownColumnIsRefused(t *testing.T) {
	files := shops()
	split := must(load(t, newSession(t), files, scanexec.LoadOptions{}).Splits(t.Context()))[0]
	for _, name := range []string{"absent", "home.absent", "id.absent"} {
		split.Columns = []string{name}
		_, err := collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)}))
		if err == nil || !strings.Contains(err.Error(), "absent") {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
