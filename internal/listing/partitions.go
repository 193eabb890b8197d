package listing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/vector"
)

// discover finds the partition columns and their types.
func (x *Index) discover(ctx context.Context) (err error) {
	if x.opts.BasePath != "" {
		if err := x.rebase(ctx); err != nil {
			return err
		}
	}
	if x.model, err = x.firstPartition(ctx, x.roots...); err != nil {
		return err
	}
	if x.model == nil {
		for _, root := range x.roots {
			x.reportSubdirs(root)
		}
		return nil
	}
	s := survey{x: x}
	for i, p := range x.model.pairs {
		if slices.ContainsFunc(x.model.pairs[:i], p.sameColumn) {
			return fmt.Errorf("the partition column %q is named twice in %s", p.column, x.model.path)
		}
		given := userField(x.opts.UserSchema, p.column)
		if given != nil && parsers[given.Type.Kind] == nil {
			return fmt.Errorf("column %q: %w", given.Name, unsupportedType(&given.Type))
		}
		s.columns = append(s.columns, surveyed{given, p.guess})
	}
	if err := s.visit(ctx, x.roots); err != nil {
		return err
	}
	for i, c := range s.columns {
		field := vector.Field{Name: x.model.pairs[i].column, Type: c.guess.vectorType()}
		if c.given != nil {
			field = *c.given
		}
		field.Nullable = true
		x.schema.Fields = append(x.schema.Fields, field)
	}
	return nil
}

// userField returns the field with exactly that name, or else the first that differs in case, or nil.
func userField(schema *vector.Schema, name string) *vector.Field {
	if schema == nil {
		return nil
	}
	i := schema.Index(name)
	if i < 0 {
		i = slices.IndexFunc(schema.Fields, func(f vector.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return &schema.Fields[i]
}

// A survey widens the types of the model partition until they hold every other's values.
type survey struct {
	x       *Index
	columns []surveyed
}

type surveyed struct {
	given *vector.Field // by the user
	guess guess
}

func (c surveyed) canWiden() bool { return c.given == nil && c.guess.kind != vector.KindString }

func (s *survey) visit(ctx context.Context, dirs []*directory) error {
	if err := s.x.listAhead(ctx, dirs, s.dependsOn); err != nil {
		return err
	}
	for _, d := range dirs {
		if s.x.inPlace(d) {
			if err := s.widen(ctx, d); err != nil {
				return err
			}
		}
		if !d.filled && !s.dependsOn(d) {
			continue
		}
		if _, err := s.x.enter(ctx, d); err != nil {
			return err
		}
		if err := s.visit(ctx, d.subdirs); err != nil {
			return err
		}
	}
	return nil
}

// dependsOn reports whether d must be looked into. One that is out of place is a conflict if it holds data.
func (s *survey) dependsOn(d *directory) bool {
	return !s.x.inPlace(d) || slices.ContainsFunc(s.columns[len(d.pairs):], surveyed.canWiden)
}

// widen takes in the values of d, unless it holds no data.
func (s *survey) widen(ctx context.Context, d *directory) error {
	for i, p := range d.pairs {
		c := &s.columns[i]
		if wider := c.guess.join(p.guess); c.canWiden() && wider != c.guess {
			if found, err := s.x.firstPartition(ctx, d); found == nil {
				return err
			}
			c.guess = wider
		}
	}
	return nil
}

// inPlace reports whether d's pairs are the first partition columns, or all of them.
func (x *Index) inPlace(d *directory) bool {
	if x.model == nil {
		return false
	}
	want := x.model.pairs
	if !d.pastPairs {
		want = want[:min(len(want), len(d.pairs))]
	}
	return slices.EqualFunc(d.pairs, want, pair.sameColumn) && x.hasModelsBase(d)
}

func (x *Index) hasModelsBase(d *directory) bool {
	return d.base == x.model.base || x.directoryURI(d.base) == x.directoryURI(x.model.base)
}

// enter fills d, checks it against the model partition, and reports whether it has files to read.
func (x *Index) enter(ctx context.Context, d *directory) (hasData bool, err error) {
	if err := x.fill(ctx, d); err != nil || len(d.files) == 0 {
		return false, err
	}
	switch {
	case x.model == nil:
		return true, nil
	case !x.hasModelsBase(d):
		return false, fmt.Errorf("conflicting directory structures: the files of %s belong to a table at %s, and those of %s to one at %s; "+
			"load separate tables separately, or give the base path of the one table", x.model.path, x.model.base, d.path, d.base)
	case len(d.pairs) == 0:
		for _, file := range d.files {
			x.report(join(d.path, file.Name), "the file lies beside partition directories")
		}
		return false, nil
	case slices.ContainsFunc(d.pairs, pair.isMalformed):
		return false, fmt.Errorf("%s: a partition directory needs both a column and a value around its =", d.path)
	case !slices.EqualFunc(d.pairs, x.model.pairs, pair.sameColumn):
		return false, fmt.Errorf("conflicting partition columns: %q in %s, but %q in %s",
			columnsOf(x.model), x.model.path, columnsOf(d), d.path)
	}
	return true, nil
}

func columnsOf(d *directory) []string {
	columns := make([]string, len(d.pairs))
	for i, p := range d.pairs {
		columns[i] = p.column
	}
	return columns
}

func (x *Index) reportSubdirs(root *directory) {
	for _, d := range root.subdirs {
		x.report(d.path, "the subdirectory is no partition, and the lookup is not recursive")
	}
}
