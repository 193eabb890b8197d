package tool

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// An Input is the files that a command reads.
type Input struct {
	Paths []string
	// FS holds the paths. Nil means that their form says where they are.
	FS         storage.FS
	Limits     limit.Limits
	Decryption reader.Decryption
	// SourceOptions are those of scanexec's source parquet, and the settings of its session, which have a dot in their keys.
	SourceOptions map[string]string
	// Header is sent with each request for an HTTP URL.
	Header http.Header
	// Warn is told of the data that a dataset leaves out.
	Warn func(scanexec.Skipped)

	stdin  borrowedFile // if the one path is StdinPath
	stores stores
}

// NewInput returns an Input that loads a store's credentials once, and only if a path needs them.
func NewInput(paths []string) Input { return Input{Paths: paths, stores: newStores(false)} }

// UseNoCredentials makes the requests to object stores anonymous.
func (in *Input) UseNoCredentials() { in.stores = newStores(true) }

// withSource opens one file, calls use, and closes it.
func (in Input) withSource(ctx context.Context, path string, use func(reader.Source) error) error {
	files, names, err := in.storageOf(path)
	if err != nil {
		return err
	}
	source, err := files.Open(ctx, names[0], "")
	if err != nil {
		return err
	}
	if closer, ok := source.(io.Closer); ok {
		defer closer.Close()
	}
	return use(source)
}

func (in Input) withFile(ctx context.Context, path string, use func(*reader.File) error) error {
	return in.withSource(ctx, path, func(source reader.Source) error {
		opts := reader.OpenOptions{Name: shown(path), Limits: reader.Limits(in.Limits), Decryption: in.Decryption}
		if local, ok := source.(fetch.LocalFile); ok {
			opts.Size = local.Size // as in reader.Open, which bench is to time
		}
		f, err := reader.OpenSource(ctx, source, opts)
		if err != nil {
			return err
		}
		return use(f)
	})
}

// load opens the paths as one dataset.
func (in Input) load(ctx context.Context, session *scanexec.Session, schema *vector.Schema, options map[string]string, paths ...string) (*scanexec.Frame, error) {
	opts, paths, err := in.loadOptions(session, options, paths)
	if err != nil {
		return nil, err
	}
	opts.Schema = schema
	return session.Load(ctx, opts, paths...)
}

// loadOptions also applies settings to the session, and returns the paths as their file system names them.
// options are the command's defaults, which the user's options override.
func (in Input) loadOptions(session *scanexec.Session, options map[string]string, paths []string) (opts scanexec.LoadOptions, names []string, err error) {
	opts = scanexec.LoadOptions{Options: map[string]string{"readhiddenroots": "true"}}
	for name, value := range in.Limits.Changed() {
		opts.Options["max"+strings.ToLower(name)] = strconv.FormatInt(value, 10)
	}
	for _, some := range []map[string]string{options, in.SourceOptions} {
		for key, value := range some {
			if !strings.Contains(key, ".") {
				opts.Options[strings.ToLower(key)] = value
			} else if err := session.Set(key, value); err != nil {
				return opts, nil, err
			}
		}
	}
	opts.Decryption = func(string) reader.Decryption { return in.Decryption }
	opts.FS, names, err = in.storageOf(paths...)
	return opts, names, err
}

// files replaces each directory or glob among the paths with the files of that dataset.
func (in Input) files(ctx context.Context) (files []string, err error) {
	for _, path := range in.Paths {
		if !in.asksForThePast() && in.isFile(ctx, path) {
			files = append(files, path)
			continue
		}
		found, err := in.filesOfDataset(ctx, path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no Parquet file to read in %s", shown(path))
		}
		files = append(files, found...)
	}
	return files, nil
}

func (in Input) asksForThePast() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(in.SourceOptions)), dataset.IsPastOption)
}

func (in Input) filesOfDataset(ctx context.Context, path string) (files []string, err error) {
	// With a schema and no partitions, neither a footer nor a directory's name can fail the load.
	frame, err := in.load(ctx, scanexec.NewSession(), new(vector.Schema), map[string]string{"recursiveFileLookup": "true"}, path)
	if err != nil {
		return nil, err
	}
	splits, err := frame.Splits(ctx)
	for _, split := range splits {
		for _, piece := range split.Pieces {
			if piece.Start == 0 {
				files = append(files, piece.Path)
			}
		}
	}
	for _, skipped := range frame.Skipped() {
		in.Warn(skipped)
	}
	return files, err
}

// eachFile calls use with each of the files, as an equal part of the work, until it fails.
func eachFile(ctx context.Context, files []string, use func(ctx context.Context, i int, path string) error) error {
	progress.From(ctx).Expect(int64(len(files)))
	for i, path := range files {
		ctx, finish := progress.Part(ctx, 1)
		if err := use(ctx, i, path); err != nil {
			return err
		}
		finish()
	}
	return nil
}
