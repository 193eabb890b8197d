package reader

import "context"

// A Source supplies the bytes of one file, which must not change. Goroutines
// may call it at the same time. If it is also an io.Closer, [File.Close] closes it.
type Source interface {
	// ReadTail fills p with the end of the file, or the start of p with the
	// whole file if that is shorter. It returns the number of bytes read and
	// the size of the file, so that an object store needs one request for both.
	ReadTail(ctx context.Context, p []byte) (n int, size int64, err error)

	// ReadAt fills p from offset, as an io.ReaderAt does.
	ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error)
}

// A ParallelSource is a Source whose reads have high latency but can overlap, as those of an object store
// do. A scan prefetches from it in large reads.
type ParallelSource interface {
	Source

	// ParallelReads returns the number of reads that a scan should keep in flight.
	ParallelReads() int
}
