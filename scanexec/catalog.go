package scanexec

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/colpath"
)

// The catalog's errors, for errors.Is.
var (
	ErrTableExists   = errors.New("table already exists")
	ErrTableNotFound = errors.New("table not found")
)

// CreateTable loads a table, registers it under a name in the database
// default, and returns it. Its schema is fixed now. Names ignore case.
func (s *Session) CreateTable(ctx context.Context, name string, opts LoadOptions, paths ...string) (*Frame, error) {
	key, err := tableKey(name)
	if err != nil {
		return nil, err
	}
	t, err := s.load(ctx, opts, paths)
	if err != nil {
		return nil, err
	}
	t.name = "default." + key
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables[key] != nil {
		return nil, fmt.Errorf("%w: %s", ErrTableExists, t.name)
	}
	s.tables[key] = t
	return s.newFrame(t), nil
}

// Table returns a table of the catalog. The frame lists the table's files anew when it first runs, and keeps that listing.
func (s *Session) Table(name string) (*Frame, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	key, err := s.find(name)
	if err != nil {
		return nil, err
	}
	return s.newFrame(s.tables[key].relisted()), nil
}

// DropTable takes a table out of the catalog. Its files stay.
func (s *Session) DropTable(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	key, err := s.find(name)
	if err == nil {
		delete(s.tables, key)
	}
	return err
}

// Tables returns the names in the catalog, sorted and in lower case.
func (s *Session) Tables() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Sorted(maps.Keys(s.tables))
}

func (s *Session) find(name string) (key string, err error) {
	if key, err = tableKey(name); err == nil && s.tables[key] == nil {
		err = fmt.Errorf("%w: default.%s", ErrTableNotFound, key)
	}
	return key, err
}

func tableKey(name string) (string, error) {
	path, err := colpath.Parse(colpath.Normal(strings.ToLower(name)))
	if err != nil {
		return "", fmt.Errorf("%q is not the name of a table", name)
	}
	last := len(path) - 1
	if !slices.Contains([]string{"", "default", "spark_catalog.default"}, path[:last].String()) {
		return "", fmt.Errorf("the table %s is not in the database default, which is the only one", name)
	}
	return path[last:].String(), nil
}
