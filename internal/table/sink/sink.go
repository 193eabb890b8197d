// Package sink is the file index of a folder that a streaming query of Spark writes to.
//
// Its log has a file for each batch: the line v1, and then a line of JSON for each data file. Every so
// often, N.compact replaces all batches up to N. A data file that is not in the log was never committed.
package sink

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// LogFolder is the name of the log within a sink's folder.
const LogFolder = "_spark_metadata"

// Open is the [dataset.Format] of streaming sinks.
func Open(ctx context.Context, r dataset.Request) (dataset.Index, error) {
	root := lake.NewRoot(&r, r.Paths[0])
	batches, err := listBatches(ctx, r.FS, root)
	if err != nil {
		return nil, err
	}
	in := &lake.LogReader{FS: r.FS, Limits: r.Limits, Root: root}
	for _, batch := range batches {
		if err := in.Charge(batch.Size); err != nil {
			return nil, lake.InFile(root.Path, err)
		}
	}
	entries := make([][]entry, len(batches))
	err = parallel.For(ctx, r.Listing.Workers, len(batches), func(ctx context.Context, i int) error {
		path := root.Join(LogFolder + "/" + batches[i].Name)
		text, err := in.Read(ctx, path, 0, batches[i].Size)
		if err != nil {
			return err
		}
		entries[i], err = parseBatch(text)
		return lake.InFile(path, err)
	})
	if err != nil {
		return nil, err
	}
	files, err := committedFiles(slices.Concat(entries...), root)
	if err != nil {
		return nil, lake.InFile(root.Path, err)
	}
	index, err := dataset.OpenList(ctx, r, files)
	if err == nil {
		index.Table().IndexName = "MetadataLogFileIndex"
	}
	return index, err
}

// listBatches returns the newest compaction, and the batches after it.
func listBatches(ctx context.Context, files storage.FS, root lake.Root) ([]storage.Entry, error) {
	entries, err := files.List(ctx, root.Join(LogFolder))
	if err != nil {
		return nil, err
	}
	byNumber, first, last := map[int64]storage.Entry{}, int64(0), int64(-1)
	for _, e := range entries {
		digits, isCompact := strings.CutSuffix(e.Name, ".compact")
		number, err := strconv.ParseUint(digits, 10, 62)
		if err != nil || e.IsDir {
			continue
		}
		n := int64(number)
		if _, isTaken := byNumber[n]; !isTaken || isCompact {
			byNumber[n] = e
		}
		if last = max(last, n); isCompact {
			first = max(first, n)
		}
	}
	var batches []storage.Entry
	for n := first; n <= last; n++ {
		batch, ok := byNumber[n]
		if !ok {
			return nil, errs.Corrupt("the log of the streaming sink %s lacks batch %d", root.Path, n)
		}
		batches = append(batches, batch)
	}
	return batches, nil
}

type entry struct {
	Path             string `json:"path"`
	Size             int64  `json:"size"`
	ModificationTime int64  `json:"modificationTime"`
	Action           string `json:"action"`
}

func parseBatch(text []byte) (entries []entry, err error) {
	if len(text) == 0 {
		return nil, errs.Corrupt("the batch is empty")
	}
	version, text, _ := bytes.Cut(text, []byte("\n"))
	if version = bytes.TrimSpace(version); string(version) != "v1" {
		return nil, errs.Unsupported("the log starts with %.20q, and only the version v1 is supported", version)
	}
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, errs.Corrupt("file %d: %s", len(entries)+1, err.Error())
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// committedFiles returns the files in the order of their commits.
func committedFiles(entries []entry, root lake.Root) (files []listing.File, err error) {
	isLive := map[string]bool{}
	for _, e := range entries {
		if e.Action != "add" && e.Action != "delete" {
			return nil, errs.Unsupported("its log has the unknown action %q", e.Action)
		}
		isLive[e.Path] = e.Action == "add"
	}
	for _, e := range entries {
		if !isLive[e.Path] {
			continue
		}
		isLive[e.Path] = false
		file := listing.File{Size: e.Size, ModTime: time.UnixMilli(e.ModificationTime)}
		if file.Path, file.Pairs, err = locate(e.Path, root); err != nil {
			return nil, err
		}
		if e.Size <= 0 {
			return nil, errs.Corrupt("its log says that %s has %d bytes", file.Path, e.Size)
		}
		files = append(files, file)
	}
	return files, nil
}

// locate finds a file within the root. The log has absolute paths and not the root's, so for a sink
// that was moved it keeps the file's name, and the partition folders just above it.
func locate(uri string, root lake.Root) (path string, pairs []listing.Pair, err error) {
	name, err := lake.Unescape(uri)
	if err != nil {
		return "", nil, err
	}
	name = root.Relative(name)
	elements := strings.Split(name, "/")
	first := len(elements) - 1
	for ; first > 0; first-- {
		pair, ok := listing.ParsePair(elements[first-1])
		if !ok {
			break
		}
		pairs = append(pairs, pair)
	}
	slices.Reverse(pairs)
	if !lake.ParseLocation(name).IsRelative() {
		name = strings.Join(elements[first:], "/")
	}
	if path, err = root.Resolve(name); err != nil && uri != "" {
		err = fmt.Errorf("%s: %w", uri, err)
	}
	return path, pairs, err
}
