package reader

import "github.com/parqvec/parqvec/internal/base/progress"

// announceRows tells the progress meter how many rows the scan will read or prune.
func (s *Scanner) announceRows(meter *progress.Meter) {
	if meter == nil {
		return
	}
	var ranges []RowRange
	var numRows int64
	for sequence, q := 0, s.schedule.quota; ; sequence++ {
		index, ok := s.schedule.group(sequence)
		if !ok {
			meter.Expect(numRows)
			return
		}
		ranges = s.opts.chosen(ranges[:0], s.file, index, &q)
		numRows += countRows(ranges)
	}
}
