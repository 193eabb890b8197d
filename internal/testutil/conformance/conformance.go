// Package conformance finds the conformance files: other projects' Parquet files
// with their known contents, which are kept outside the repository.
package conformance

import (
	"os"
	"path/filepath"
	"testing"
)

const (
	variable     = "PARQVEC_CONFORMANCE"
	defaultPlace = "../shared/conformance" // from the module's root
)

// Folder returns the folder of the named set of files. It skips the test only if
// PARQVEC_CONFORMANCE is unset and the default place does not exist. A missing or
// empty set fails the test.
func Folder(t *testing.T, set string) string {
	t.Helper()
	all := os.Getenv(variable)
	if all == "" {
		all = filepath.Join(moduleRoot(t), defaultPlace)
		if !exists(all) {
			t.Skipf("no conformance files: set %s to their folder", variable)
		}
	}
	folder := filepath.Join(all, set)
	entries, err := os.ReadDir(folder)
	if len(entries) == 0 {
		t.Fatalf("no conformance files in %s: %v", folder, err)
	}
	return folder
}

func moduleRoot(t *testing.T) string {
	t.Helper()
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(folder, "go.mod")) {
		parent := filepath.Dir(folder)
		if parent == folder {
			t.Fatal("the test runs outside the module")
		}
		folder = parent
	}
	return folder
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
