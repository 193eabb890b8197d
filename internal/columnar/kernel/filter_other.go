//go:build !amd64 || purego

package kernel

func inRangeFast[T any](_ []uint64, _ []T, _, _ T) (words int)             { return 0 }
func lookupBitsFast(_, _ []uint64, _ []uint32) (words int)                 { return 0 }
func maxFast([]uint32) (largest uint32, done bool)                         { return 0, false }
func compactFast[T any](_, _ []T, _ []uint64, _ uint64) (n int, done bool) { return 0, false }
