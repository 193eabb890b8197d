package scanexec

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/formats"
)

// A Session holds settings, data sources, planning rules and a catalog of
// tables. Sessions share nothing, and goroutines may share one.
type Session struct {
	lastColumnID atomic.Int64

	mu       sync.RWMutex
	settings settings // copied on write
	sources  map[string]Source
	rules    []Rule
	tables   map[string]*table
}

// NewSession returns a session with the sources parquet, delta, iceberg, unsaferow and text.
func NewSession() *Session {
	return &Session{
		settings: settings{},
		sources: map[string]Source{
			"parquet": parquetSource{formats.Detect(dataset.OpenFolders)}, "delta": parquetSource{formats.Delta}, "iceberg": parquetSource{formats.Iceberg},
			"unsaferow": unsafeRowSource{}, "text": textSource{},
		},
		tables: map[string]*table{},
	}
}

// Set changes a setting, such as spark.sql.codegen.wholeStage, for the loads
// and plans that follow. An unknown key or an invalid value is an error.
func (s *Session) Set(key, value string) error {
	if err := checkSetting(key, value); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = maps.Clone(s.settings)
	s.settings[strings.ToLower(key)] = value
	return nil
}

// Setting returns a setting's value, or else its default.
func (s *Session) Setting(key string) string { return s.currentSettings().text(key) }

func (s *Session) currentSettings() settings {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.settings
}

// Register adds a data source, or replaces one, under a format's name. Case is ignored.
func (s *Session) Register(format string, source Source) error {
	switch files := source.(type) {
	case dataset.Format:
		source = parquetSource{files}
	case ReadSupport, ReadSupportWithSchema, RelationProvider:
	default:
		return fmt.Errorf("the source %q is a %T, which implements none of ReadSupport, ReadSupportWithSchema and RelationProvider", format, source)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sources[strings.ToLower(format)] = source
	return nil
}

// A Rule rewrites a plan before its transitions are inserted. It may change the Children
// of an operator in place. To change what a built-in operator does, it adds its own operator above that one.
type Rule func(root *Operator) (*Operator, error)

// AddRule makes the plans that follow apply rule, after the rules added before it.
func (s *Session) AddRule(rule Rule) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = append(s.rules, rule)
}

func (s *Session) currentRules() []Rule {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.rules
}

func (s *Session) newColumnID() int64 { return s.lastColumnID.Add(1) - 1 }
