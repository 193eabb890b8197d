//go:build !amd64 || purego

package decode

func (*Delta[T]) readGroups([]T) int                                { return 0 }
func (*DeltaBytes) joinPrefixesFast([]byte, frontCoded) (done bool) { return false }
