// Package asm holds the generated assembly behind package codec, which checks
// the arguments. The programs in gen/ write every other file here.
package asm
