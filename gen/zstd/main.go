// Command zstd writes the kernels of the zstd decoder.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() {
	Package("github.com/parqvec/parqvec/decode/asm")
	emit.File("zstd", sequenceKernels, decodeHuffman, decodeHuffmanHalves)
}
