//go:build linux || darwin

package kerneltest

import (
	"os"
	"syscall"
	"testing"
)

func mapGuarded(tb testing.TB, size int) []byte {
	page := os.Getpagesize()
	size = (size/page + 1) * page
	all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = syscall.Munmap(all) })
	inner := all[page : page+size : page+size]
	if err := syscall.Mprotect(inner, syscall.PROT_READ|syscall.PROT_WRITE); err != nil {
		tb.Fatal(err)
	}
	return inner
}
