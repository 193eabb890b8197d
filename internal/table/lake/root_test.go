package lake

import (
	"path"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// bucketFS spells paths as an object store does.
type bucketFS struct{ storage.FS }

func (bucketFS) URI(name string) string { return name }

func TestResolve(t *testing.T) {
	const refused = ""
	for name, want := range map[string]struct{ byDefault, ifAllowed string }{
		"a/b":            {"s3://b/t/a/b", "s3://b/t/a/b"},
		"k=a:/b":         {"s3://b/t/k=a:/b", "s3://b/t/k=a:/b"},
		"S3A://b/t/a":    {"s3://b/t/a", "s3://b/t/a"},
		"s3://b/t2/a":    {refused, "s3://b/t2/a"},
		"s3://other/t/a": {refused, "s3://other/t/a"},
		"s3://b/t/../a":  {refused, "s3://b/a"},
		`..\a`:           {refused, `s3://b/t/..\a`},
		`\a`:             {refused, `s3://b/t/\a`},
		`./C:\a`:         {refused, `s3://b/t/C:\a`},
		"/t/a":           {refused, refused},
		"file:/t/a":      {refused, refused},
		"":               {refused, refused},
	} {
		for allow, want := range map[bool]string{false: want.byDefault, true: want.ifAllowed} {
			got, err := NewRoot(&dataset.Request{FS: bucketFS{}, AllowOutside: allow}, "s3://b/t").Resolve(name)
			if got != want || (err != nil) != (want == refused) {
				t.Errorf("%s, outside allowed %v: got %q and error %v, want %q", name, allow, got, err, want)
			}
		}
	}
}

func FuzzResolvedPathsStayInside(f *testing.F) {
	for _, uri := range []string{"a/b%20c", "%2e%2e/a", "file:/data/t/a", "file:///data/t//../a", `a\..\..\b`, "s3a://b/t/a", "file:/data/t/"} {
		f.Add(uri)
	}
	roots := []Root{NewRoot(&dataset.Request{FS: storage.Local()}, "/data/t"), NewRoot(&dataset.Request{FS: bucketFS{}}, "s3://b/t")}
	f.Fuzz(func(t *testing.T, uri string) {
		name, _ := Unescape(uri)
		for _, root := range roots {
			resolved, err := root.Resolve(name)
			if err == nil && !strings.HasPrefix(path.Clean(strings.ReplaceAll(resolved, `\`, "/"))+"/", path.Clean(root.Path)+"/") {
				t.Errorf("%q is outside %s", resolved, root.Path)
			}
		}
	})
}
