// Package asm holds all of the module's assembly: the kernels for encodings,
// bitmaps, comparisons and codecs, and the data layouts that they share with Go.
//
// It is not public API: its functions check nothing, and any release may
// change or remove them.
//
// The program gen/NAME writes NAME_amd64.s, NAME_amd64.go and NAME_other.go.
// The last has placeholders that panic, so that callers need no build tags.
// A caller checks cpu.AVX2 first, which is false in a build without assembly.
// NAME.go, where there is one, is written by hand.
package asm
