package tool

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/fetch"
	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/internal/progress"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
)

// An Input is the files that a command reads.
type Input struct {
	Paths      []string
	Limits     limit.Limits
	Decryption reader.Decryption
	// Warn is told of the data that a dataset leaves out.
	Warn func(scanexec.Skipped)

	stdin   borrowedFile // if the one path is StdinPath
	buckets func() (*s3.FS, error)
}

// NewInput returns an Input that seeks S3's credentials once, and only if a path needs them.
func NewInput(paths []string) Input {
	connect := func() (*s3.FS, error) { return s3.New(context.Background(), s3.Options{}) }
	return Input{Paths: paths, buckets: sync.OnceValues(connect)}
}

func (in Input) isOneFile(ctx context.Context) bool {
	return len(in.Paths) == 1 && in.isFile(ctx, in.Paths[0])
}

// withSource lends the bytes of one file to use.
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

// files replaces each directory or glob among the paths with the files of that dataset.
func (in Input) files(ctx context.Context) (files []string, err error) {
	opts := listing.Options{Report: func(path, reason string) { in.Warn(scanexec.Skipped{Path: path, Reason: reason}) }}
	for _, path := range in.Paths {
		if in.isFile(ctx, path) {
			files = append(files, path)
			continue
		}
		fsys, roots, err := in.storageOf(path)
		if err != nil {
			return nil, err
		}
		index, err := listing.New(ctx, fsys, roots, opts)
		if err != nil {
			return nil, err
		}
		found, _, err := index.Files(ctx, nil)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("there is no Parquet file to read in %s", shown(path))
		}
		for _, file := range found {
			files = append(files, file.Path)
		}
	}
	return files, nil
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
