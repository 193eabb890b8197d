//go:build unix

package main

import (
	"errors"
	"os/signal"
	"syscall"
)

// surviveClosedPipe makes a write to one fail, so that the progress bar is cleared before the end.
func surviveClosedPipe() { signal.Ignore(syscall.SIGPIPE) }

func isClosedPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
