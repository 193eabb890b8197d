package listing

import (
	"context"
	"slices"
	"strings"
)

// Files returns the data files in byte order of their paths. If pruner is not nil, the directories that it rules out are
// not listed.
func (t *Tree) Files(ctx context.Context, pruner *Pruner) ([]File, error) {
	var files []File
	err := t.walk(ctx, t.roots, pruner, func(d *directory) { files = append(files, d.files...) })
	return sortedByPath(files), err
}

// Summaries lists the whole tree, and returns its _common_metadata and _metadata files by path.
func (t *Tree) Summaries(ctx context.Context) ([]File, error) {
	var files []File
	err := t.walk(ctx, t.roots, nil, func(d *directory) { files = append(files, d.summaries...) })
	return sortedByPath(files), err
}

func sortedByPath(files []File) []File {
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files
}

// walk goes depth first, so that a cycle of links soon meets the limit on depth.
func (t *Tree) walk(ctx context.Context, dirs []*directory, pruner *Pruner, visit func(*directory)) error {
	if pruner != nil {
		var kept []*directory
		for _, d := range dirs {
			ruledOut, err := pruner.RulesOut(d.pairs)
			if err != nil {
				return err
			}
			if !ruledOut {
				kept = append(kept, d)
			}
		}
		dirs = kept
	}
	if len(dirs) == 0 {
		return ctx.Err()
	}
	if err := t.fill(ctx, dirs); err != nil {
		return err
	}
	for _, d := range dirs {
		visit(d)
		if err := t.walk(ctx, d.subdirs, pruner, visit); err != nil {
			return err
		}
	}
	return nil
}
