//go:build !amd64 || purego

package kernel

// Without assembly, every job is left to the portable loops.

func spreadFast[T any]([]T, []uint64, int) (done bool)                 { return false }
func spreadBitsFast(_, _ []uint64, _ int) (done bool)                  { return false }
func compactBitsFast(_, _, _ []uint64) (n int, done bool)              { return 0, false }
func compareLevelsFast([]uint64, []uint16, uint16, uint64) (words int) { return 0 }
func ranksFast(_ []int32, _, _ []uint64) (words, written, rank int)    { return 0, 0, 0 }
func narrowFast[T int8 | int16]([]T, []int32) (n int)                  { return 0 }
func widenFast([]int64, []int32) (n int)                               { return 0 }
func bigEndian64Fast([]int64, []byte, int) (n int)                     { return 0 }
