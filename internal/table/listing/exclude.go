package listing

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Summary files hold a schema and no rows.
const (
	CommonSummary = "_common_metadata"
	FullSummary   = "_metadata"
)

const (
	parquetExtension = ".parquet"
	hiddenFileReason = "the file has a hidden name"
)

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") ||
		strings.HasPrefix(name, "_") && !strings.Contains(name, "=") ||
		strings.HasSuffix(name, "._COPYING_")
}

func isSummary(name string) bool { return name == CommonSummary || name == FullSummary }

// add puts an entry in d, unless its name rules it out.
func (t *Tree) add(d *directory, entry storage.Entry) {
	switch name := entry.Name; {
	case !entry.IsDir && t.nameGlob != nil && !t.nameGlob.matches(name):
	case !entry.IsDir && isSummary(name):
		d.summaries = append(d.summaries, d.file(entry))
	case isHidden(name):
		// Most hidden entries are marker and checksum files, such as _SUCCESS and .crc, which are not worth reporting.
		if strings.HasPrefix(name, "_") && strings.HasSuffix(name, parquetExtension) {
			t.report(Join(d.path, name), hiddenFileReason)
		}
	case entry.IsLink && t.hasTarget(Join(d.path, name)):
		t.report(Join(d.path, name), repeatedLinkReason)
	case entry.IsDir:
		d.subdirs = append(d.subdirs, t.child(d, name))
	default:
		t.addFile(d, entry)
	}
}

// addFile keeps an empty file only where Parquet is expected: a writer that crashed leaves one, and that must be an error.
func (t *Tree) addFile(d *directory, entry storage.Entry) {
	if entry.Size > 0 || t.opts.OnlyParquet && !t.isFolderMarker(d, entry.Name) {
		d.files = append(d.files, d.file(entry))
	}
}

// isFolderMarker reports whether an empty object stands for a directory, as Hadoop and Azure write them.
func (t *Tree) isFolderMarker(d *directory, name string) bool {
	return strings.HasSuffix(name, "_$folder$") ||
		slices.ContainsFunc(t.listings[d.path], func(e storage.Entry) bool { return e.IsDir && e.Name == name })
}

// hasDataName reports whether a file with this name counts as Parquet without a check of its magic bytes.
func hasDataName(name string) bool {
	extension := path.Ext(name)
	return strings.EqualFold(extension, parquetExtension) || extension == "" && !isHidden(name)
}

// dropOtherFormats removes the files that neither their names nor their bytes mark as Parquet.
func (t *Tree) dropOtherFormats(ctx context.Context, dirs []*directory) error {
	var unknown []File
	for i := 0; i < len(dirs) && t.opts.OnlyParquet; i++ {
		for _, file := range dirs[i].files {
			if !hasDataName(path.Base(file.Path)) {
				unknown = append(unknown, file)
			}
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	isOther := make([]bool, len(unknown))
	err := parallel.For(ctx, t.opts.Workers, len(unknown), func(ctx context.Context, i int) error {
		isOther[i] = t.lacksMagic(ctx, unknown[i])
		return nil
	})
	if err != nil {
		return err
	}
	dropped := map[string]bool{}
	for i, file := range unknown {
		if isOther[i] {
			dropped[file.Path] = true
			t.report(file.Path, "the file is not Parquet")
		}
	}
	for _, d := range dirs {
		d.files = slices.DeleteFunc(d.files, func(file File) bool { return dropped[file.Path] })
	}
	return nil
}

// lacksMagic reports whether neither end of a file has Parquet's magic bytes. A truncated or unreadable file is thus kept,
// and the scan that opens it reports the error.
func (t *Tree) lacksMagic(ctx context.Context, file File) bool {
	var magic [4]byte
	if file.Size < int64(len(magic)) {
		return true
	}
	source, err := t.fsys.Open(ctx, file.Path, file.Version)
	if err != nil {
		return false
	}
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}
	for _, offset := range []int64{0, file.Size - int64(len(magic))} {
		if fetch.ReadFull(ctx, source, magic[:], offset) != nil || string(magic[:]) == "PAR1" || string(magic[:]) == "PARE" {
			return false
		}
	}
	return true
}
