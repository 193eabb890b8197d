//go:build !unix

package main

import (
	"errors"
	"syscall"
)

func ignoreSIGPIPE() {}

func isClosedPipe(err error) bool {
	const brokenPipe, noData syscall.Errno = 109, 232 // as Windows numbers them
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, brokenPipe) || errors.Is(err, noData)
}
