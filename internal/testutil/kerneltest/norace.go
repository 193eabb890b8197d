//go:build !race

package kerneltest

// PoolsLeak says that sync.Pool drops items at random, as it does under the race detector.
const PoolsLeak = false
