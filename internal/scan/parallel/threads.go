package parallel

import "math"

// MinTaskBytes is the least decoded data that is worth a goroutine: about a millisecond of work.
const MinTaskBytes = 4 << 20

// Work describes a job, for the choice of its number of workers. Every scan makes that choice here.
type Work struct {
	// Threads is the user's bound, in which 0 means GOMAXPROCS.
	Threads int
	// Tasks is the most tasks that the job can be cut into.
	Tasks int
	// Bytes estimates what the job decodes, and TaskBytes how much of that is worth
	// a worker. If TaskBytes is 0, any task is.
	Bytes, TaskBytes float64
}

// Workers returns the number of workers to use, which is at least 1.
func (w Work) Workers() int {
	worth := math.Inf(1)
	if w.TaskBytes > 0 {
		worth = w.Bytes / w.TaskBytes
	}
	return int(max(1, min(float64(Threads(w.Threads)), float64(w.Tasks), worth)))
}

// ThreadsPerWorker returns the threads that each of the job's workers may use for a job of its own.
func (w Work) ThreadsPerWorker() int { return Threads(w.Threads) / w.Workers() }
