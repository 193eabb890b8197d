//go:build race

package kerneltest

// PoolsLeak says that sync.Pool drops items at random, as it does under the race
// detector. The zstd library keeps its tables in such pools, and then allocates.
const PoolsLeak = true
