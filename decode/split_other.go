//go:build !amd64 || purego

package decode

func joinStreamsFast(_, _ []byte, _, _, _ int) (done bool) { return false }
