//go:build !amd64 || purego

package asm

// These let callers compile where there are no kernels. There cpu.AVX2 is false, so none runs.

const noRunKernels = "asm: this build has no kernels"

// ReadValues is not in this build.
func ReadValues(*Runs, []uint32) int { panic(noRunKernels) }

// ReadLevels is not in this build.
func ReadLevels(*Runs, []uint16) int { panic(noRunKernels) }

// ReadBits is not in this build.
func ReadBits(*Runs, []uint64, int, int) (count, ones int) { panic(noRunKernels) }

// ReadDictionary32 is not in this build.
func ReadDictionary32(*Runs, []uint32, []uint32) int { panic(noRunKernels) }

// ReadDictionary64 is not in this build.
func ReadDictionary64(*Runs, []uint64, []uint64) int { panic(noRunKernels) }

// Lookup32 is not in this build.
func Lookup32(_, _, _ []uint32) int { panic(noRunKernels) }

// Lookup64 is not in this build.
func Lookup64(_, _ []uint64, _ []uint32) int { panic(noRunKernels) }
