package listing

import (
	"container/heap"
	"context"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A walk gives the data files in byte order of their paths, even from roots that
// overlap, and lists a directory only when its files would be next.
type walk struct {
	x        *Index
	pruner   *pruner
	frontier frontier
	toTheEnd bool // so that directories may be listed ahead

	// What it has met so far:
	partitions map[string]bool
	summaries  []File
}

func (x *Index) newWalk(keep *filter.Predicate) (*walk, error) {
	pruner, err := x.newPruner(keep)
	if err != nil {
		return nil, err
	}
	w := &walk{x: x, pruner: pruner, partitions: map[string]bool{}}
	w.pushDirs(x.roots)
	return w, nil
}

func (w *walk) next(ctx context.Context) (file File, ok bool, err error) {
	for len(w.frontier) > 0 {
		s := heap.Pop(&w.frontier).(*step)
		if s.dir == nil {
			return s.File, true, nil
		}
		if err := w.expand(ctx, s.dir); err != nil {
			return File{}, false, err
		}
	}
	return File{}, false, nil
}

// expand puts what d holds on the frontier.
func (w *walk) expand(ctx context.Context, d *directory) error {
	if admitted, err := w.pruner.admits(ctx, d); err != nil || !admitted {
		return err
	}
	hasData, err := w.x.enter(ctx, d)
	if err != nil {
		return err
	}
	w.noteSummaries(d)
	if w.x.model != nil || w.x.opts.Recursive {
		if err := w.listAhead(ctx, d.subdirs); err != nil {
			return err
		}
		w.pushDirs(d.subdirs)
	} else {
		w.x.reportSubdirs(d)
	}
	if !hasData {
		return nil
	}
	var partition []*string
	if w.x.model != nil {
		w.partitions[d.path] = true
		for _, p := range d.pairs {
			partition = append(partition, p.value)
		}
	}
	for _, entry := range d.files {
		heap.Push(&w.frontier, &step{File: d.file(entry, partition)})
	}
	return nil
}

func (w *walk) listAhead(ctx context.Context, dirs []*directory) error {
	if !w.toTheEnd {
		return nil
	}
	return w.x.listAhead(ctx, dirs, func(d *directory) bool {
		admitted, _ := w.pruner.admits(ctx, d) // an error comes again in its turn
		return admitted
	})
}

func (w *walk) pushDirs(dirs []*directory) {
	for _, d := range dirs {
		prefix := strings.TrimSuffix(d.path, "/") + "/"
		if d.path == "." {
			prefix = ""
		}
		heap.Push(&w.frontier, &step{File{Path: prefix}, d})
	}
}

func (w *walk) noteSummaries(d *directory) {
	for _, entry := range d.summaries {
		w.summaries = append(w.summaries, d.file(entry, nil))
	}
}

func (d *directory) file(entry storage.Entry, partition []*string) File {
	return File{join(d.path, entry.Name), entry.Size, entry.ModTime, entry.Version, partition}
}

// A step is a file, or else a directory, and then its Path is what all paths below it start with.
type step struct {
	File
	dir *directory
}

// A frontier is a heap of steps, by path.
type frontier []*step

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].Path < f[j].Path }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(s any)        { *f = append(*f, s.(*step)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
