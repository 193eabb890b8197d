package release_test

import (
	"bytes"
	"encoding/json"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

const root, module = "../../..", "github.com/parqvec/parqvec/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type goPackage struct {
	ImportPath, Name, Dir, Export string
	Imports                       []string
}

// packages holds the module's packages and all that they and the manual import, compiled.
var packages = sync.OnceValue(func() map[string]goPackage {
	list := exec.Command("go", "list", "-export", "-deps", "-json=ImportPath,Name,Dir,Export,Imports", "./...", "database/sql")
	list.Dir, list.Stderr = root, os.Stderr
	all := map[string]goPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(must(list.Output()))); decoder.More(); {
		var p goPackage
		all[must(&p, decoder.Decode(&p)).ImportPath] = p
	}
	return all
})

func newImporter() types.Importer {
	return importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(packages()[path].Export) })
}

// ownPackages returns the module's, by their folders. -short leaves them out, as compiling takes a while.
func ownPackages(t *testing.T) map[string]goPackage {
	if testing.Short() {
		t.Skip("needs the go command")
	}
	own := map[string]goPackage{}
	for path, p := range packages() {
		if folder, ok := strings.CutPrefix(path, module); ok {
			own[folder] = p
			must(os.ReadDir(p.Dir)) // so that go test drops its cached result when a file there changes
		}
	}
	return own
}
