// Package asm holds the generated assembly behind package kernel, which checks
// the arguments. The programs in gen/ write every other file here.
package asm
