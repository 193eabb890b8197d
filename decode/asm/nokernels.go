//go:build !amd64 || purego

package asm

const noKernels = "asm: this build has no kernels"
