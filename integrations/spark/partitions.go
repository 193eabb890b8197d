package spark

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// A partition is a directory with data, as Spark sees it.
type partition struct {
	dir   string
	pairs []listing.Pair
	base  string // the root of its table: the parent of its key=value directories, or dir if it has none
}

// partitionOf walks up from dir as Spark does. It skips plain names, collects consecutive key=value names, and stops at
// the next plain name or at root.
func partitionOf(dir, root string) partition {
	p := partition{dir: dir, base: dir}
	for ; len(dir) > len(root); dir = dirOf(dir) {
		pair, ok := listing.ParsePair(dir[len(dirOf(dir))+1:])
		if ok {
			p.pairs, p.base = slices.Insert(p.pairs, 0, pair), dirOf(dir)
		} else if len(p.pairs) > 0 {
			break
		}
	}
	return p
}

func (p *partition) keys() (keys []string) {
	for _, pair := range p.pairs {
		keys = append(keys, pair.Key)
	}
	return keys
}

// check rejects, as Spark does, a directory that is not laid out like the first partition.
func (p *partition) check(first *partition) error {
	switch {
	case p.base != first.base:
		return fmt.Errorf("conflicting directory structures: the files of %s belong to a table at %s, and those of %s to one at %s; "+
			"load separate tables separately, or give the base path of the one table", first.dir, first.base, p.dir, p.base)
	case slices.ContainsFunc(p.pairs, func(pair listing.Pair) bool { return pair.Escaped == "" }):
		return fmt.Errorf("%s: to Spark, a partition directory needs a value after its =", p.dir)
	case len(p.pairs) > 0 && !slices.EqualFunc(p.keys(), first.keys(), strings.EqualFold):
		return fmt.Errorf("conflicting partition columns: %q in %s, but %q in %s", first.keys(), first.dir, p.keys(), p.dir)
	default:
		return nil
	}
}

// partition returns the files that Spark reads, with their pairs, and its partition columns.
func (all *allFiles) partition(r dataset.Request, in inference) (files []listing.File, _ *listing.Partitioning, err error) {
	recursive, basePath := r.Listing.NoPartitions, strings.TrimSuffix(r.Listing.BasePath, "/")
	partitions := make([]*partition, len(all.files))
	var first *partition
	for i, file := range all.files {
		if dir := dirOf(file.Path); i > 0 && dir == partitions[i-1].dir && file.root == all.files[i-1].root {
			partitions[i] = partitions[i-1]
		} else {
			partitions[i] = new(partitionOf(dir, cmp.Or(basePath, file.root)))
		}
		if first == nil && len(partitions[i].pairs) > 0 && !recursive {
			first = partitions[i]
		}
	}
	var guesses []guess
	if first != nil {
		guesses = make([]guess, len(first.pairs))
	}
	for i, file := range all.files {
		p := partitions[i]
		if first != nil && (i == 0 || p != partitions[i-1]) {
			if err := p.check(first); err != nil {
				return nil, nil, err
			}
			for j, pair := range p.pairs {
				guesses[j] = guesses[j].join(guessType(pair))
			}
		}
		switch {
		case first != nil && len(p.pairs) > 0:
			file.Pairs = p.pairs
		case first != nil:
			r.Listing.Report(file.Path, "as in Spark, a file beside partition directories is not read")
			continue
		case p.dir != file.root && !recursive:
			r.Listing.Report(p.dir, "as in Spark, a subdirectory that is no partition is read only with recursiveFileLookup")
			continue
		}
		files = append(files, file.File)
	}
	if in.LegacyTimeParser && !in.StringPartitions && r.Schema == nil && slices.ContainsFunc(guesses, guess.mayBeTime) {
		return nil, nil, errors.New("partition types cannot be inferred with spark.sql.legacy.timeParserPolicy=LEGACY: unset it, or give a schema")
	}
	partitioning, err := listing.NewPartitioning(partitionColumns(first, guesses, r.Schema, in))
	return files, partitioning, err
}

// partitionColumns takes the types that the user's schema gives, and else the guesses.
func partitionColumns(first *partition, guesses []guess, given *vector.Schema, in inference) (columns []vector.Field) {
	for i, g := range guesses {
		column := vector.Field{Name: first.pairs[i].Key, Type: in.partitionType(g)}
		if given != nil {
			if at := listing.FieldNamed(given.Fields, column.Name); at >= 0 {
				column = given.Fields[at]
			}
		}
		columns = append(columns, column)
	}
	return columns
}
