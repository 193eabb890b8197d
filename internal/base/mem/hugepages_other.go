//go:build !linux

package mem

// UseHugePages does nothing but on Linux.
func UseHugePages() {}

func adviseFresh([]byte) {}
