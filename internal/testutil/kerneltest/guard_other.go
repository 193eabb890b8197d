//go:build !linux && !darwin

package kerneltest

import "testing"

// mapGuarded has no guard pages to offer here; results are still compared.
func mapGuarded(_ testing.TB, size int) []byte { return make([]byte, (size+63)&^63) }
