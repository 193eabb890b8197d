package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/lake"
)

const maxFormatVersion = 3

// metadata is a metadata file, with the fields of format 1 brought into those of the later formats.
type metadata struct {
	FormatVersion int64             `json:"format-version"`
	UUID          string            `json:"table-uuid"`
	Location      string            `json:"location"`
	LastUpdated   int64             `json:"last-updated-ms"`
	Properties    map[string]string `json:"properties"`

	Schemas         []*typeJSON `json:"schemas"`
	CurrentSchemaID int32       `json:"current-schema-id"`
	OnlySchema      *typeJSON   `json:"schema"`

	Specs    []specJSON       `json:"partition-specs"`
	OnlySpec []partitionField `json:"partition-spec"`

	CurrentSnapshotID *int64         `json:"current-snapshot-id"`
	Snapshots         []snapshot     `json:"snapshots"`
	Refs              map[string]ref `json:"refs"`
	SnapshotLog       []logEntry     `json:"snapshot-log"`

	EncryptionKeys []jsontext.Value `json:"encryption-keys"`

	path string
	root lake.Root
}

type specJSON struct {
	ID     int32            `json:"spec-id"`
	Fields []partitionField `json:"fields"`
}

type snapshot struct {
	ID           int64    `json:"snapshot-id"`
	Time         int64    `json:"timestamp-ms"`
	SchemaID     *int32   `json:"schema-id"`
	ManifestList string   `json:"manifest-list"`
	Manifests    []string `json:"manifests"` // in format 1, in place of a list
	KeyID        string   `json:"key-id"`
	Summary      struct {
		Operation string `json:"operation"`
	} `json:"summary"`
}

type ref struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

// A logEntry says when a snapshot became the current one.
type logEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Time       int64 `json:"timestamp-ms"`
}

func parseMetadata(text []byte) (*metadata, error) {
	// The version comes first, since a later format may not parse.
	var head struct {
		FormatVersion int64 `json:"format-version"`
	}
	m := new(metadata)
	err := json.Unmarshal(text, m)
	if head.FormatVersion = m.FormatVersion; err != nil {
		_ = json.Unmarshal(text, &head) // if this fails too, err says why
	}
	switch {
	case head.FormatVersion > maxFormatVersion:
		return nil, errs.Unsupported("it has the format version %d, and versions up to %d are supported", head.FormatVersion, maxFormatVersion)
	case err != nil:
		return nil, errs.Corrupt("%s", err.Error())
	case m.FormatVersion < 1:
		return nil, errs.Corrupt("it has no format version")
	case len(m.EncryptionKeys) > 0:
		return nil, errEncrypted
	}
	if len(m.Schemas) == 0 && m.OnlySchema != nil {
		m.Schemas, m.CurrentSchemaID = []*typeJSON{m.OnlySchema}, m.OnlySchema.SchemaID
	}
	if slices.Contains(m.Schemas, nil) {
		return nil, errs.Corrupt("one of its schemas is null")
	}
	if len(m.Specs) == 0 {
		m.Specs = []specJSON{{Fields: m.OnlySpec}}
	}
	if m.CurrentSnapshotID != nil && *m.CurrentSnapshotID == -1 {
		m.CurrentSnapshotID = nil
	}
	if main, ok := m.Refs["main"]; ok && m.CurrentSnapshotID == nil {
		m.CurrentSnapshotID = &main.SnapshotID
	}
	return m, nil
}

var errEncrypted = errs.Unsupported("the table uses Iceberg's encryption, which is not supported")

// choose returns the snapshot that the user asks for, or nil for no rows, and the schema to read it with:
// the current one for the present and for a branch, and otherwise that of its time.
func (m *metadata) choose(past dataset.Past) (s *snapshot, schemaID int32, err error) {
	id, hasOwnSchema := cmp.Or(past.Snapshot, past.Version, m.CurrentSnapshotID), past.IsSet()
	switch r, isKnown := m.Refs[past.Ref]; {
	case past.Time != nil:
		id, err = m.snapshotAt(*past.Time)
	case past.Ref != "" && isKnown:
		id, hasOwnSchema = &r.SnapshotID, r.Type == "tag"
	case past.Ref == "main":
		hasOwnSchema = false
	case past.Ref != "":
		err = fmt.Errorf("it has no branch or tag %q", past.Ref)
	}
	if id == nil || err != nil {
		return nil, m.CurrentSchemaID, err
	}
	at := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == *id })
	if at < 0 {
		return nil, 0, fmt.Errorf("it has no snapshot %d, or that has expired", *id)
	}
	s = &m.Snapshots[at]
	switch {
	case s.KeyID != "":
		return nil, 0, errEncrypted
	case s.ManifestList == "" && s.Manifests == nil:
		return nil, 0, errs.Corrupt("its snapshot %d has no manifests", s.ID)
	case hasOwnSchema && s.SchemaID != nil:
		return s, *s.SchemaID, nil
	default:
		return s, m.CurrentSchemaID, nil
	}
}

func (m *metadata) snapshotAt(at time.Time) (*int64, error) {
	for _, e := range slices.Backward(m.SnapshotLog) {
		if !time.UnixMilli(e.Time).After(at) {
			return &e.SnapshotID, nil
		}
	}
	return nil, errors.New("its log has no snapshot as old as " + at.UTC().Format(time.RFC3339Nano))
}

// resolve returns the path of a file that the metadata names. One within the table's stated
// location is looked for within the folder being read, since the table may have been moved.
func (m *metadata) resolve(name string) (string, error) {
	if m.Location != "" {
		if rest, isWithin := lake.ParseLocation(name).Below(lake.ParseLocation(m.Location)); isWithin {
			name = "./" + rest
		}
	}
	return m.root.Resolve(name)
}

// History returns the snapshots that a table still has, the oldest first.
func History(ctx context.Context, r dataset.Request) ([]dataset.Version, error) {
	r.Listing.Report = nil // only a loaded table keeps reports
	m, err := openMetadata(ctx, &r)
	if err != nil {
		return nil, err
	}
	history := make([]dataset.Version, len(m.Snapshots))
	for i, s := range m.Snapshots {
		isCurrent := m.CurrentSnapshotID != nil && *m.CurrentSnapshotID == s.ID
		history[i] = dataset.Version{ID: s.ID, Time: time.UnixMilli(s.Time).UTC(), Operation: s.Summary.Operation, IsCurrent: isCurrent}
	}
	slices.SortStableFunc(history, func(a, b dataset.Version) int { return a.Time.Compare(b.Time) })
	return history, nil
}
