package listing

import "context"

// listingsPerRound is how many directories a sample lists in parallel before it counts its files again.
const listingsPerRound = 256

// A Sample is the part of a tree that a schema is inferred from.
type Sample struct {
	// Files are in byte order of their paths.
	Files []File
	// Complete says that they are all the files of the tree.
	Complete bool

	// dirs are the directories that have data, and those that are not listed yet and may have.
	dirs []*directory
}

// Whole lists the whole tree, as a sample that is complete.
func (t *Tree) Whole(ctx context.Context) (*Sample, error) {
	s := &Sample{Complete: true}
	err := t.walk(ctx, t.roots, nil, s.add)
	s.Files = sortedByPath(s.Files)
	return s, err
}

// Sample returns all files if there are at most maxFiles. Otherwise it returns that many,
// spread from the first to the last, and lists little more than it takes to find them.
func (t *Tree) Sample(ctx context.Context, maxFiles int) (*Sample, error) {
	s, pending := new(Sample), t.roots
	// Even if the sample is already full, list some directories to find the partition keys below them.
	for numListed := 0; len(pending) > 0 && (len(s.Files) <= maxFiles || numListed < listingsPerRound); {
		round := spread(pending, listingsPerRound)
		if err := t.fill(ctx, round); err != nil {
			return nil, err
		}
		numListed += len(round)
		// Subdirectories take their parent's place. So each round descends along the
		// first path, and a cycle of links soon meets the limit on depth.
		var next []*directory
		for _, d := range pending {
			if len(round) > 0 && d == round[0] {
				s.add(d)
				next, round = append(next, d.subdirs...), round[1:]
			} else {
				next = append(next, d)
			}
		}
		pending = next
	}
	s.Complete = len(pending) == 0 && len(s.Files) <= maxFiles
	for _, d := range pending {
		if !d.filled || len(d.files) > 0 {
			s.dirs = append(s.dirs, d)
		}
	}
	s.Files = spread(sortedByPath(s.Files), maxFiles)
	return s, nil
}

// SampleOf returns the sample of files that are all known: up to maxFiles of them, and the partitions of all.
func SampleOf(files []File, maxFiles int) *Sample {
	s := &Sample{Files: spread(files, maxFiles), Complete: len(files) <= maxFiles}
	for _, file := range files {
		s.dirs = append(s.dirs, &directory{path: file.Path, pairs: file.Pairs})
	}
	return s
}

func (s *Sample) add(d *directory) {
	if len(d.files) > 0 {
		s.Files, s.dirs = append(s.Files, d.files...), append(s.dirs, d)
	}
}

// spread picks n items at even distances, the first and the last among them.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	picked := make([]T, n)
	for i := range picked {
		picked[i] = items[int64(i)*int64(len(items)-1)/int64(max(1, n-1))]
	}
	return picked
}
