//go:build !unix && !windows

package tool

import "time"

var processStart = time.Now()

// processTime returns the wall time so far. WebAssembly has no CPU clock, and runs one thread.
func processTime() (time.Duration, error) { return time.Since(processStart), nil }
