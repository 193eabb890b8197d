package release_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func pages() map[string]string {
	texts := map[string]string{}
	for _, pattern := range []string{"README.md", "docs/*.md", "testdata/README.md", "bench/peers/README.md"} {
		for _, path := range must(filepath.Glob(filepath.Join(root, pattern))) {
			texts[path] = string(must(os.ReadFile(path)))
		}
	}
	return texts
}

// setting is what a snippet that is no whole program may take for granted.
const setting = `package manual
import (
	"context"; "database/sql"; "fmt"; "iter"; "runtime"; "time"
	"@filter"; "@reader"; "@rowconv"; "@scanexec"; "@variant"; "@vector"
	"@integrations/arrow"; "@integrations/azure"; "@integrations/gcs"; "@integrations/http"; "@integrations/iceberg"; "@integrations/s3"; "@integrations/spark"
)
var (
	ctx context.Context; f *reader.File; opts reader.Options; where *filter.Predicate; batch *vector.Batch
	session *scanexec.Session; day time.Time; keys map[string][]byte; output *vector.Schema; token string
)
func _() error {
%s
	return nil
}`

func TestSnippetsCompile(t *testing.T) {
	ownPackages(t)
	imports, numSnippets := newImporter(), 0
	for path, text := range pages() {
		for _, match := range regexp.MustCompile("(?s)```go\r?\n(.*?)```").FindAllStringSubmatch(text, -1) {
			source, isWhole := match[1], strings.HasPrefix(match[1], "package ")
			numSnippets++
			if !isWhole {
				source = fmt.Sprintf(strings.ReplaceAll(setting, "@", module), source)
			}
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, path, source, 0)
			if err != nil {
				t.Error(err)
				continue
			}
			config := types.Config{Importer: imports, Error: func(err error) {
				if fault, _ := errors.AsType[types.Error](err); isWhole || !strings.Contains(fault.Msg, "and not used") {
					t.Error(err)
				}
			}}
			_, _ = config.Check("manual", files, []*ast.File{file}, nil)
		}
	}
	if numSnippets == 0 {
		t.Error("the manual has no snippet")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for path, text := range pages() {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)(#[\w-]+)?\)`).FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```|`[^`\n]*`").ReplaceAllString(text, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if link[2] != "" && !hasHeading(string(must(os.ReadFile(target))), link[2]) {
				t.Errorf("%s: %s has no heading %s", path, target, link[2])
			}
		}
	}
}

func hasHeading(page, anchor string) bool {
	heading := `(?im)^#+ ` + strings.ReplaceAll(anchor[1:], "-", "[- ]") + `\r?$`
	return regexp.MustCompile(heading).MatchString(strings.ReplaceAll(page, "`", ""))
}
