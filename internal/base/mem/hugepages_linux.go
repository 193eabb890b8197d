package mem

import (
	"sync/atomic"
	"syscall"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// minAdvised is the least buffer whose page faults take much longer than a system call.
	minAdvised = 16 << 10
)

var useHugePages atomic.Bool

// UseHugePages asks Linux to back new buffers with transparent huge pages. A short-lived process can spend
// half its time in page faults, and a huge page takes one for every 512. It also affects the heap around
// the buffers, so it is for a main program to call, and not for a library.
func UseHugePages() { useHugePages.Store(true) }

// adviseFresh is safe because the advice changes no contents. If it is refused, the pages stay small.
func adviseFresh(b []byte) {
	if len(b) < minAdvised || !useHugePages.Load() {
		return
	}
	first := uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	start, end := first&^(hugePage-1), (first+uintptr(len(b))+hugePage-1)&^(hugePage-1)
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, end-start, syscall.MADV_HUGEPAGE)
}
