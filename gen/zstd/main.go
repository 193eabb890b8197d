// Command zstd writes the kernels of the zstd decoder.
package main

//go:generate go run . -out ../../internal/file/codec/zstd/asm/zstd_amd64.s -stubs ../../internal/file/codec/zstd/asm/zstd_amd64.go -pkg asm

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() {
	Package("github.com/parqvec/parqvec/internal/file/codec/zstd/asm")
	emit.File(sequenceKernels, decodeHuffman)
}
