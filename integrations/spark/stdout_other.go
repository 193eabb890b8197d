//go:build !linux

package spark

import "os"

func claimStdout() (*os.File, error) {
	pipe := os.Stdout
	os.Stdout = os.Stderr
	return pipe, nil
}
