package scanexec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// An optionReader parses the options of a built-in source, and records their names so that unknown ones can be rejected.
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

// limits reads the options that set reader.Limits, such as maxFooterBytes.
func (r *optionReader) limits() reader.Limits {
	var limits limit.Limits
	for n := range limit.NumNames {
		*limits.Field(n) = option(r, "max"+n.String(), "", limit.ParseAmount)
	}
	r.err = errors.Join(r.err, limits.Validate())
	return reader.Limits(limits)
}

// listing reads the options that say which files belong to a table.
func (r *optionReader) listing() listing.Options {
	workers := r.request.settings.threads()
	if slow, ok := r.request.FS.(storage.ParallelFS); ok {
		workers = slow.ParallelReads()
	}
	return listing.Options{
		Workers:         workers,
		NameGlob:        option(r, "pathGlobFilter", "", asText),
		NoPartitions:    option(r, "recursiveFileLookup", "", parseFlag),
		LiteralFiles:    option(r, "readHiddenRoots", "", parseFlag),
		IgnoreTableLogs: option(r, "ignoreTableLog", "", parseFlag),
		Report:          reportTo(r.request.Report),
	}
}

func reportTo(report func(Skipped)) func(path, reason string) {
	if report == nil {
		return nil
	}
	return func(path, reason string) { report(Skipped{path, reason}) }
}

// finish fails if an option is invalid or unknown, or if there is no path.
func (r *optionReader) finish() error {
	for _, key := range slices.Sorted(maps.Keys(r.request.Options)) {
		if !slices.ContainsFunc(r.known, func(name string) bool { return strings.EqualFold(name, key) }) {
			return fmt.Errorf("unknown option %q: this source takes %s", key, strings.Join(r.known, ", "))
		}
	}
	if r.err == nil && len(r.request.Paths) == 0 {
		return errors.New("no path was given")
	}
	return r.err
}
