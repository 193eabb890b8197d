//go:build !amd64 || purego

package zstd

import "github.com/parqvec/parqvec/internal/file/codec/zstd/asm"

// Without assembly, everything is left to the portable loops.

func runSequencesFast(_ *asm.Sequences, _, _, _ []byte, _ bool)         {}
func (*huffman) decodeFast(_, _ []byte, _ *[4]int, _, _ int) (done int) { return 0 }
