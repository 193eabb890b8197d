//go:build !linux

package spark

import "os"

func widenPipe(*os.File) {}
