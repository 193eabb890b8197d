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
	"regexp"
	"strings"
	"sync"
	"testing"
)

const root, module = "../..", "github.com/parqvec/parqvec/"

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

var testHelpers = regexp.MustCompile(`^(gen/|bench$|internal/(testfile|testserver|kerneltest|release)$)`)

func TestImportsFollowTheTableOfTheArchitecture(t *testing.T) {
	own, rows := ownPackages(t), map[string]int{}
	manual := string(must(os.ReadFile(root + "/docs/architecture.md")))
	for i, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(manual, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell, -1) {
			if rows[name[1]] = i + 1; own[name[1]].Name == "" {
				t.Errorf("the table has %s, which does not exist", name[1])
			}
		}
	}
	for folder, p := range own {
		if testHelpers.MatchString(folder) {
			continue
		}
		if rows[folder] == 0 {
			t.Errorf("the table lacks %s", folder)
		}
		for _, path := range p.Imports {
			if other, isOwn := strings.CutPrefix(path, module); isOwn && (rows[other] == 0 || rows[other] >= rows[folder]) {
				t.Errorf("%s imports %s, which is not above it", folder, other)
			}
			if path == "unsafe" && folder != "internal/mem" {
				t.Errorf("%s imports unsafe", folder)
			}
		}
	}
}
