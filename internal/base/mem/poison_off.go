//go:build !parqvec_poison

package mem

func poison([]byte) {}
