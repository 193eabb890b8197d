package lake

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/internal/table/dataset"
)

// A linkChecker refuses paths that leave a local table's folder through a symbolic link, as an unpacked archive
// can have. The folder itself may be reached through links. A nil linkChecker accepts every path.
type linkChecker struct {
	root     string
	realRoot func() (string, error)
	folders  cache.Map[string, struct{}] // that stay inside, by their paths from the root
}

func newLinkChecker(root string) *linkChecker {
	const maxFolders = 1 << 16
	c := &linkChecker{root: root, realRoot: sync.OnceValues(func() (string, error) { return realPath(root) })}
	c.folders.Max = maxFolders
	return c
}

func realPath(name string) (string, error) {
	// Links come first, since Abs would take the .. out of link/.. by its text alone.
	name, err := filepath.EvalSymlinks(name)
	if err != nil || filepath.IsAbs(name) {
		return name, err
	}
	folder, err := os.Getwd()
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	return filepath.Join(folder, name), err
}

// check takes a path whose text is within the root.
func (c *linkChecker) check(path string) error {
	if c == nil {
		return nil
	}
	name, err := filepath.Rel(c.root, path)
	if err != nil {
		return err
	}
	return c.checkBelowRoot(name)
}

func (c *linkChecker) checkBelowRoot(name string) error {
	if folder := filepath.Dir(name); folder != "." {
		if _, err := c.folders.Get(folder, func() (struct{}, error) { return struct{}{}, c.checkBelowRoot(folder) }); err != nil {
			return err
		}
	}
	link := filepath.Join(c.root, name)
	// Windows calls a junction irregular. A path that cannot be examined cannot be opened either, and is reported then.
	if info, _ := os.Lstat(link); name == "." || info == nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
		return nil
	}
	root, err := c.realRoot()
	if err != nil {
		return err
	}
	target, err := realPath(link)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if rest, _ := filepath.Rel(root, target); err == nil && !filepath.IsLocal(rest) {
		return fmt.Errorf("%s is a link to %s, which is outside the table's folder: if you trust the table, set the option %s=true",
			link, target, dataset.AllowOutsideOption)
	}
	return nil
}
