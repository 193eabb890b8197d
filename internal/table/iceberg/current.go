package iceberg

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// IsMetadataFile reports whether a path has the extension of a metadata file.
func IsMetadataFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

// A metadataFinder finds and reads the metadata files of one table.
type metadataFinder struct {
	request *dataset.Request
	in      *lake.LogReader
	root    lake.Root
}

// openMetadata reads the metadata file that a request names, or else the current one in its folder.
func openMetadata(ctx context.Context, r *dataset.Request) (*metadata, error) {
	given := r.Paths[0]
	f := metadataFinder{request: r, in: &lake.LogReader{FS: r.FS, Limits: r.Limits}, root: lake.NewRoot(r, given)}
	if !IsMetadataFile(given) {
		f.in.Root = f.root // a metadata file that the user names may be a link
		return f.current(ctx)
	}
	folder := listing.Join(given, "..")
	isInTable := path.Base(r.FS.URI(folder)) == LogFolder
	if isInTable {
		folder = listing.Join(folder, "..")
	}
	f.root = lake.NewRoot(r, folder)
	m, err := f.read(ctx, given)
	if err == nil && !isInTable { // nothing shows where the table is now
		m.Location = ""
	}
	return m, err
}

// A candidate is a metadata file that may be the current one.
type candidate struct {
	number int64
	path   string
}

// These are the names of files that were committed by renaming them, and in a catalog. A bare UUID is a file that was never renamed.
var (
	renamedName   = regexp.MustCompile(`^v(\d{1,18})(?:\.gz\.metadata\.json|\.metadata\.json(?:\.gz)?)$`)
	catalogedName = regexp.MustCompile(`^(\d{1,18})-[[:xdigit:]]{8}-[^.]+(?:\.gz\.metadata\.json|\.metadata\.json(?:\.gz)?)$`)
)

const hintName = "version-hint.text"

func (f *metadataFinder) current(ctx context.Context) (*metadata, error) {
	entries, err := f.request.FS.List(ctx, f.root.Join(LogFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var renamed, cataloged []candidate
	hasHint := false
	for _, e := range entries {
		hasHint = hasHint || e.Name == hintName
		renamed, cataloged = f.appendIfNamed(renamed, renamedName, e.Name), f.appendIfNamed(cataloged, catalogedName, e.Name)
	}
	for _, candidates := range [][]candidate{renamed, cataloged} {
		slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.path, b.path)) })
	}
	switch {
	case len(renamed) > 0:
		return f.lastRenamed(ctx, renamed, cataloged, hasHint)
	case len(cataloged) > 0:
		return f.lastCataloged(ctx, cataloged)
	default:
		return nil, fmt.Errorf("%s has no metadata file named like v1.metadata.json or 00001-UUID.metadata.json: give the path of one", f.root.Join(LogFolder))
	}
}

func (f *metadataFinder) appendIfNamed(candidates []candidate, syntax *regexp.Regexp, name string) []candidate {
	m := syntax.FindStringSubmatch(name)
	if m == nil {
		return candidates
	}
	number, _ := strconv.ParseInt(m[1], 10, 64)
	return append(candidates, candidate{number, f.root.Join(LogFolder + "/" + name)})
}

// lastRenamed starts at the hint, which can lag, and steps on while the next version exists.
func (f *metadataFinder) lastRenamed(ctx context.Context, renamed, cataloged []candidate, hasHint bool) (*metadata, error) {
	last := len(renamed) - 1
	if hasHint {
		text, err := f.in.ReadAll(ctx, f.root.Join(LogFolder+"/"+hintName))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // a writer deletes the hint before it writes the next
			return nil, err
		}
		hint, err := strconv.ParseInt(strings.Trim(string(text), "\ufeff \t\r\n"), 10, 64)
		if at := slices.IndexFunc(renamed, func(c candidate) bool { return c.number == hint }); at >= 0 && err == nil {
			for last = at; last+1 < len(renamed) && renamed[last+1].number <= renamed[last].number+1; {
				last++
			}
		}
	}
	m, err := f.readOnly(ctx, renamed[:last+1])
	if err != nil || len(cataloged) == 0 {
		return m, err
	}
	// The table may have moved into a catalog since.
	other, err := f.read(ctx, cataloged[len(cataloged)-1].path)
	if err == nil && other.LastUpdated > m.LastUpdated {
		err = errRivals(m.path, other.path)
	}
	return m, err
}

// lastCataloged takes the highest number. That may be a commit which failed, and only the catalog can tell.
func (f *metadataFinder) lastCataloged(ctx context.Context, cataloged []candidate) (*metadata, error) {
	m, err := f.readOnly(ctx, cataloged)
	if err != nil {
		return nil, err
	}
	for _, c := range cataloged[:len(cataloged)-1] {
		if c.number > cataloged[0].number {
			break
		}
		// A table that was dropped and created again leaves the files of both.
		first, err := f.read(ctx, c.path)
		if err != nil {
			return nil, err
		}
		if first.UUID != m.UUID && first.UUID != "" {
			return nil, errRivals(first.path, m.path)
		}
	}
	if report := f.request.Listing.Report; report != nil {
		report(m.path, "taken as the table's current metadata, though only its catalog knows whether that commit succeeded")
	}
	return m, nil
}

// readOnly reads the last candidate, which must be the only one of its number.
func (f *metadataFinder) readOnly(ctx context.Context, candidates []candidate) (*metadata, error) {
	var last []string
	for _, c := range candidates {
		if c.number == candidates[len(candidates)-1].number {
			last = append(last, c.path)
		}
	}
	if len(last) > 1 {
		return nil, errRivals(last...)
	}
	return f.read(ctx, last[0])
}

func errRivals(paths ...string) error {
	return fmt.Errorf("the table's current metadata may be %s, and only its catalog knows which: read it through the catalog, or give the path of the right file",
		strings.Join(paths, " or "))
}

func (f *metadataFinder) read(ctx context.Context, path string) (*metadata, error) {
	text, err := f.in.ReadAll(ctx, path)
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(text, []byte("\x1f\x8b")) {
		if text, err = f.gunzip(text); err != nil {
			return nil, lake.InFile(path, err)
		}
	}
	m, err := parseMetadata(text)
	if err != nil {
		return nil, lake.InFile(path, err)
	}
	m.path, m.root = path, f.root
	return m, nil
}

func (f *metadataFinder) gunzip(compressed []byte) ([]byte, error) {
	// Deflate shrinks by a thousand at most, and metadata by about twenty.
	const maxRatio, minAllowed = 200, 1 << 20
	most := min(maxRatio*int64(len(compressed))+minAllowed, f.in.Limits.Of(limit.LogBytes))
	in, err := gzip.NewReader(bytes.NewReader(compressed))
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(in, most+1))
	}
	if err != nil {
		return nil, errs.Corrupt("gzip: %s", err.Error())
	}
	if err = f.in.Charge(int64(len(text))); err == nil && int64(len(text)) > most {
		err = errs.Limit("it expands to more than %d times its size", maxRatio)
	}
	return text, err
}
