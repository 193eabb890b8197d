//go:build !amd64 || purego

package decode

func (*alpVector[T]) readGroupsFast([][alpGroup]T, []byte) int { return 0 }
