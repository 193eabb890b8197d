//go:build !amd64 || purego

package asm

// Inflate lets callers compile where there are no kernels. There cpu.AVX2 is false, so it never runs.
func Inflate(_ *Tables, _, _ []byte, _, _ int) (newOut, newBit int, ok bool) {
	panic("asm: this build has no kernels")
}
