package scanexec

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/formats"
)

// A TableVersion is one state in the history of a table.
type TableVersion struct {
	// ID is a Delta table's version, or an Iceberg table's snapshot id. The option versionAsOf takes either.
	ID int64
	// Time is when it was committed.
	Time time.Time
	// Operation is the writer's word for the change, such as WRITE or DELETE, or "".
	Operation string
	// IsCurrent marks the one that a load reads by default.
	IsCurrent bool
}

// History returns the versions that the log of a Delta or an Iceberg table still has, the oldest first. It needs
// only the log, and so also serves a table whose present cannot be read.
func (s *Session) History(ctx context.Context, opts LoadOptions, path string) ([]TableVersion, error) {
	request, err := s.newRequest(opts, []string{path})
	if err != nil {
		return nil, err
	}
	_, wanted, err := readParquetOptions(request)
	if err != nil {
		return nil, err
	}
	versions, err := formats.History(ctx, wanted)
	if err != nil {
		return nil, err
	}
	history := make([]TableVersion, len(versions))
	for i, v := range versions {
		history[i] = TableVersion(v)
	}
	return history, nil
}

// past reads the options for time travel.
func (r *optionReader) past() dataset.Past {
	past := dataset.Past{
		Version:  option(r, dataset.VersionOption, "", parseVersion),
		Snapshot: option(r, dataset.SnapshotOption, "", parseID),
		Ref:      option(r, dataset.RefOption, "", parseRef),
		Time:     option(r, dataset.TimeOption, "", parseTime),
	}
	isSet := []bool{past.Version != nil, past.Snapshot != nil, past.Ref != "", past.Time != nil}
	if first := slices.Index(isSet, true); first >= 0 && slices.Contains(isSet[first+1:], true) {
		r.err = errors.Join(r.err, errors.New("a table can be read as of only one of a version, a snapshot, a ref and a time"))
	}
	return past
}

func parseVersion(text string) (*int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < 0 {
		return nil, errors.New("want a whole number, 0 or more")
	}
	return &n, nil
}

func parseID(text string) (*int64, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return nil, errors.New("want a whole number")
	}
	return &n, nil
}

func parseRef(text string) (string, error) {
	if text == "" {
		return "", errors.New("want the name of a branch or a tag")
	}
	return text, nil
}

func parseTime(text string) (*time.Time, error) {
	t, err := scalar.ParseInstant(scalar.Trim(text))
	return &t, err
}
