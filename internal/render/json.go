// Package render prints batches and values as text.
package render

import (
	"fmt"
	"io"

	"github.com/parqvec/parqvec/vector"
)

// JSON writes batches as JSON Lines: an object for each row, with keys in the
// order of the schema. It serves one goroutine at a time.
type JSON struct {
	out output
	row object
	buf []byte
}

// NewJSON returns a writer of batches with that schema. Call Flush after the last one.
func NewJSON(w io.Writer, schema *vector.Schema) *JSON {
	j := &JSON{out: output{w: w}}
	j.row = newObject(&j.out, schema.Fields)
	return j
}

// Write prints the rows of batch, and keeps no claim on it. Once a write has
// failed, every later call returns that error.
func (j *JSON) Write(batch *vector.Batch) error {
	if batch.NumColumns() != len(j.row.members) {
		return fmt.Errorf("a batch of %d columns for a schema of %d", batch.NumColumns(), len(j.row.members))
	}
	for i := range j.row.members {
		if err := j.row.members[i].bind(batch.Column(i)); err != nil {
			return err
		}
	}
	for i := 0; i < batch.NumRows() && j.out.err == nil; i++ {
		j.buf = j.out.spill(append(j.row.append(j.buf, i), '\n'))
	}
	return j.out.err
}

// Flush writes what is still buffered.
func (j *JSON) Flush() error {
	j.buf = j.out.flush(j.buf)
	return j.out.err
}

// spillSize is how full a buffer gets before it is written: the size of a Linux pipe.
const spillSize = 64 << 10

// An output empties buffers into a writer, and remembers its first error.
// Whatever appends without bound spills as it goes, so that the buffer stays
// small even for a value of a gigabyte.
type output struct {
	w   io.Writer
	err error
}

// spill empties buf if it is full.
func (o *output) spill(buf []byte) []byte {
	if len(buf) < spillSize {
		return buf
	}
	return o.flush(buf)
}

func (o *output) flush(buf []byte) []byte {
	if o.err == nil && len(buf) > 0 {
		_, o.err = o.w.Write(buf)
	}
	return buf[:0]
}
