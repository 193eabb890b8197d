//go:build !amd64 || purego

package codec

func snappyFast(_, _ []byte) (done bool, err error) { return false, nil }
