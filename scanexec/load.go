package scanexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// LoadOptions say how to read a table. The zero value reads Parquet from the local file system.
type LoadOptions struct {
	// Format names the source, in any case. "" means parquet, which also reads a table by its log.
	Format string
	// Schema is the table's schema, in place of the one that the source would find.
	Schema *vector.Schema
	// Options are the source's, such as mergeSchema. The case of their keys is ignored.
	Options map[string]string
	// FS is the file system of the paths. Nil means storage.Local().
	FS storage.FS
	// Decryption, if not nil, gives the keys and the AAD prefix of the file at path. Goroutines may call it at the same time.
	Decryption func(path string) reader.Decryption
}

// A table is a loaded relation, with its format and the files that were skipped.
type table struct {
	Relation
	format string
	isV2   bool
	name   string // in the catalog, if it is there

	mu      sync.Mutex
	skipped map[string]string // reasons by path
}

// A relister is a relation of files that can list them anew.
type relister interface {
	relisted(report func(Skipped)) Relation
}

// relisted returns a copy of the table that lists its files again when it is next scanned.
func (t *table) relisted() *table {
	files, ok := t.Relation.(relister)
	if !ok {
		return t
	}
	other := &table{format: t.format, isV2: t.isV2, name: t.name, skipped: map[string]string{}}
	other.Relation = files.relisted(other.report)
	return other
}

func (t *table) report(s Skipped) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.skipped[s.Path] = s.Reason
}

func (t *table) allSkipped() (skipped []Skipped) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, path := range slices.Sorted(maps.Keys(t.skipped)) {
		skipped = append(skipped, Skipped{path, t.skipped[path]})
	}
	return skipped
}

// Load opens a table of files, directories and globs. It infers the schema, but reads no data page.
func (s *Session) Load(ctx context.Context, opts LoadOptions, paths ...string) (*Frame, error) {
	t, err := s.load(ctx, opts, paths)
	if err != nil {
		return nil, err
	}
	return s.newFrame(t), nil
}

func (s *Session) load(ctx context.Context, opts LoadOptions, paths []string) (*table, error) {
	t := &table{format: strings.ToLower(cmp.Or(opts.Format, "parquet")), skipped: map[string]string{}}
	source, err := s.source(t.format)
	if err != nil {
		return nil, err
	}
	request, err := s.newRequest(opts, paths)
	if err != nil {
		return nil, err
	}
	request.Report = t.report
	if opts.Schema != nil {
		if _, err := vector.NewBuilder(opts.Schema); err != nil {
			return nil, fmt.Errorf("the user's schema: %w", err)
		}
	}

	reads, knowsSchema := source.(ReadSupport)
	readsWithSchema, takesSchema := source.(ReadSupportWithSchema)
	t.isV2 = knowsSchema || takesSchema
	if t.isV2 {
		request.addSettings(t.format)
	}
	switch {
	case takesSchema && opts.Schema != nil:
		t.Relation, err = readsWithSchema.ReadWithSchema(ctx, opts.Schema, request)
	case knowsSchema:
		t.Relation, err = reads.Read(ctx, request)
		if err == nil && opts.Schema != nil && opts.Schema.String() != t.Schema().String() {
			err = fmt.Errorf("%s does not allow user-specified schemas: its own is %s", t.format, oneLine(t.Schema()))
		}
	case takesSchema:
		err = fmt.Errorf("a schema needs to be specified when using %s", t.format)
	default:
		t.Relation, err = source.(RelationProvider).CreateRelation(ctx, opts.Schema, request)
	}
	if err == nil {
		err = checkNames(t.Schema(), request.Paths)
	}
	if err != nil {
		return nil, t.withSkipped(err)
	}
	return t, nil
}

// checkNames rejects duplicate column names, since a plan finds columns by name.
func checkNames(schema *vector.Schema, paths []string) error {
	taken := make(map[string]bool, len(schema.Fields))
	for _, f := range schema.Fields {
		if taken[f.Name] {
			return fmt.Errorf("the column %q appears twice in %s", f.Name, strings.Join(paths, ", "))
		}
		taken[f.Name] = true
	}
	return nil
}

// withSkipped adds the skipped files to the error of a failed load. They are often the cause, and the caller has no frame
// to ask for them.
func (t *table) withSkipped(err error) error {
	skipped := t.allSkipped()
	if len(skipped) == 0 {
		return err
	}
	more := ""
	if len(skipped) > 1 {
		more = fmt.Sprintf(", and %d more", len(skipped)-1)
	}
	return fmt.Errorf("%w; left out %s (%s)%s", err, skipped[0].Path, skipped[0].Reason, more)
}

func oneLine(schema *vector.Schema) string {
	return vector.Type{Kind: vector.KindStruct, Fields: schema.Fields}.String()
}

func (s *Session) source(format string) (Source, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	source, ok := s.sources[format]
	if !ok {
		return nil, fmt.Errorf("unknown format %q: the data sources are %s", format, strings.Join(slices.Sorted(maps.Keys(s.sources)), ", "))
	}
	return source, nil
}

func (s *Session) newRequest(opts LoadOptions, paths []string) (Request, error) {
	r := Request{Paths: slices.Clone(paths), FS: opts.FS, Decryption: opts.Decryption, Options: withLowerKeys(opts.Options), settings: s.currentSettings()}
	if len(r.Options) < len(opts.Options) {
		return r, errors.New("an option is given twice, in different case")
	}
	if r.FS == nil {
		r.FS = storage.Local()
	}
	if path, ok := r.Options["path"]; ok {
		if len(paths) > 0 {
			return r, fmt.Errorf("there is both a path option, %s, and the paths %s", path, strings.Join(paths, ", "))
		}
		r.Paths = []string{path}
		delete(r.Options, "path")
	}
	return r, nil
}

func (r *Request) addSettings(format string) {
	for key, value := range r.settings {
		if option, ok := strings.CutPrefix(key, sourceSettingsPrefix+format+"."); ok {
			r.Options[option] = value
		}
	}
}
