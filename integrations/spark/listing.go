package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec"
)

// A fileListing is everything below the paths of a load. The connector gives it to Spark's file index, which decides what
// is read. Hadoop cannot make it: it has no versions of files, and by default no client for object stores.
type fileListing struct {
	Roots     []string     `json:"roots"` // the paths, with each glob replaced by its matches
	BasePath  string       `json:"basePath,omitempty"`
	Files     []listedFile `json:"files"`
	Summaries []listedFile `json:"summaries"`
}

type listedFile struct {
	Path          string `json:"path"`
	Size          int64  `json:"size"`
	ModTimeMillis int64  `json:"modTimeMillis"`
	Version       string `json:"version"`
}

func (f listedFile) file() listing.File {
	return listing.File{Path: f.Path, Size: f.Size, ModTime: time.UnixMilli(f.ModTimeMillis), Version: f.Version}
}

// needsIndexError ends the load of paths that are no table, since Spark must see their files first.
type needsIndexError struct{ found *fileListing }

func (needsIndexError) Error() string { return "the paths are no longer a table: load them again" }

func listFolders(ctx context.Context, r dataset.Request) (*fileListing, error) {
	found := &fileListing{BasePath: r.Listing.BasePath}
	r.Listing.NoPartitions, r.Listing.NameGlob = true, ""
	r.Listing.Report = func(path, reason string) { warn(scanexec.Skipped{Path: path, Reason: reason}) }
	for _, pattern := range r.Paths {
		elements := strings.Split(pattern, "/")
		for i := range elements {
			if elements[i] == "**" {
				elements[i] = "*" // in Hadoop's globs, ** matches one level
			}
		}
		tree, err := listing.New(ctx, r.FS, []string{strings.Join(elements, "/")}, r.Listing)
		if err != nil {
			return nil, err
		}
		files, err := tree.Files(ctx, nil)
		if err != nil {
			return nil, err
		}
		summaries, err := tree.Summaries(ctx)
		if err != nil {
			return nil, err
		}
		found.Roots = append(found.Roots, tree.Roots()...)
		found.Files, found.Summaries = appendListed(found.Files, files...), appendListed(found.Summaries, summaries...)
	}
	return found, nil
}

// listSink returns the committed files of a streaming sink.
func listSink(ctx context.Context, sink dataset.Index, root string) (*fileListing, error) {
	files, err := sink.Files(ctx, nil)
	found := &fileListing{Roots: []string{listing.Join(root, ".")}}
	for _, file := range files {
		found.Files = appendListed(found.Files, file.File)
	}
	return found, err
}

func appendListed(listed []listedFile, files ...listing.File) []listedFile {
	for _, f := range files {
		listed = append(listed, listedFile{f.Path, f.Size, f.ModTime.UnixMilli(), f.Version})
	}
	return listed
}

// checkPaths refuses a path that JSON would silently change.
func (l *fileListing) checkPaths() error {
	if i := slices.IndexFunc(l.Files, func(f listedFile) bool { return !utf8.ValidString(f.Path) }); i >= 0 {
		return fmt.Errorf("the path %q is not UTF-8, which Spark needs: rename the file", l.Files[i].Path)
	}
	return nil
}

// listOrAdopt opens a Delta or Iceberg table. For any other paths it returns a [needsIndexError].
func (w *Worker) listOrAdopt(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	var found *fileListing
	logged, err := openLog(ctx, r)
	switch {
	case errors.Is(err, errNoLog):
		found, err = listFolders(ctx, r)
	case err == nil && logged.Table().Log != nil:
		return w.adoptTable(logged, r)
	case err == nil:
		found, err = listSink(ctx, logged, r.Paths[0])
	}
	if err == nil {
		err = found.checkPaths()
	}
	if err != nil {
		return nil, err
	}
	return nil, needsIndexError{found}
}
