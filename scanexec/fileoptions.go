package scanexec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/amount"
	"github.com/parqvec/parqvec/internal/limit"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// An optionReader takes the options of a built-in source, so that those left over can be refused.
type optionReader struct {
	request Request
	known   []string
	err     error
}

// option returns the value of an option, or else that of a setting, or else the zero value.
func option[T any](r *optionReader, name, setting string, parse func(string) (T, error)) (value T) {
	r.known = append(r.known, name)
	text, ok := r.request.Options[strings.ToLower(name)]
	if !ok && setting == "" {
		return value
	}
	if !ok {
		text = r.request.settings.text(setting)
	}
	value, err := parse(text)
	if err != nil {
		r.err = errors.Join(r.err, fmt.Errorf("option %s cannot be %q: %w", name, text, err))
	}
	return value
}

func asText(text string) (string, error) { return text, nil }

// limits reads maxFooterBytes and its like.
func (r *optionReader) limits() reader.Limits {
	var limits limit.Limits
	for n := range limit.NumNames {
		*limits.Field(n) = option(r, "max"+n.String(), "", amount.Parse)
	}
	r.err = errors.Join(r.err, limits.Validate())
	return reader.Limits(limits)
}

// list reads the options of listing, checks that none is unknown, and finds the files.
func (r *optionReader) list(ctx context.Context, partitioned bool, schema *vector.Schema) (*listing.Index, error) {
	opts := listing.Options{
		NameGlob:     option(r, "pathGlobFilter", "", asText),
		Recursive:    option(r, "recursiveFileLookup", "", parseFlag),
		LiteralFiles: option(r, "readHiddenRoots", "", parseFlag),
		NoPartitions: !partitioned,
		UserSchema:   schema,
		Report:       func(path, reason string) { r.request.Report(Skipped{path, reason}) },
	}
	if partitioned {
		opts.BasePath = option(r, "basePath", "", asText)
	}
	for _, key := range slices.Sorted(maps.Keys(r.request.Options)) {
		if !slices.ContainsFunc(r.known, func(name string) bool { return strings.EqualFold(name, key) }) {
			return nil, fmt.Errorf("unknown option %q: this source takes %s", key, strings.Join(r.known, ", "))
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	if len(r.request.Paths) == 0 {
		return nil, errors.New("no path was given")
	}
	return listing.New(ctx, r.request.FS, r.request.Paths, opts)
}
