//go:build race

package kerneltest

// PoolsLeak says that sync.Pool drops items at random, as it does under the race
// detector. Code that is warm then allocates all the same.
const PoolsLeak = true
