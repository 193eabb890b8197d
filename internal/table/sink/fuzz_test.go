package sink

import (
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func FuzzLog(f *testing.F) {
	f.Add([]byte("v1\n" + `{"path":"file:///old/k=a%20b/part","size":9,"modificationTime":1,"action":"add"}`))
	f.Add([]byte("v1\r\n" + `{"path":"file:/t/a","size":9,"action":"add"}` + "\n" + `{"path":"file:/t/../a","action":"delete"}`))
	root := lake.NewRoot(&dataset.Request{FS: storage.Local()}, "/t")
	f.Fuzz(func(t *testing.T, text []byte) {
		entries, _ := parseBatch(text)
		files, _ := committedFiles(entries, root)
		for _, file := range files {
			if !strings.HasPrefix(file.Path+"/", "/t/") {
				t.Errorf("%q is outside the sink", file.Path)
			}
		}
	})
}
