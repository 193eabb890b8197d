// Command zstd writes the kernels of the zstd decoder.
package main

//go:generate go run . -out ../../internal/codec/unzstd/asm/zstd_amd64.s -stubs ../../internal/codec/unzstd/asm/zstd_amd64.go -pkg asm

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() {
	Package("github.com/parqvec/parqvec/internal/codec/unzstd/asm")
	emit.File(sequenceKernels, decodeHuffman)
}
