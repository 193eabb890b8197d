// Package asm holds the generated assembly behind package decode.
//
// It is not public API: its functions check nothing, and any release may
// change or remove them. The programs in gen/ write all of the assembly.
package asm
