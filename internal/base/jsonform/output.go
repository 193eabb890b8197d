// Package jsonform prints single values in the JSON form that columns and variants share.
package jsonform

import "io"

// spillSize is how full a buffer gets before it is written: the size of a Linux pipe.
const spillSize = 64 << 10

// An Output flushes buffers to a writer, and remembers its first error. Code that
// appends an unbounded amount calls Spill as it goes, so that the buffer stays small
// even for a value of a gigabyte. A nil Output lets the buffer grow.
type Output struct {
	W   io.Writer
	Err error
	// BufferSize, if it is larger, replaces the size at which a buffer is written.
	BufferSize int
	// Flushes counts the buffers that were emptied.
	Flushes int
}

// Spill writes buf out and empties it, if it is full.
func (o *Output) Spill(buf []byte) []byte {
	if len(buf) < spillSize || o == nil || len(buf) < o.BufferSize {
		return buf
	}
	return o.Flush(buf)
}

// Flush writes buf out and empties it.
func (o *Output) Flush(buf []byte) []byte {
	if o.Err == nil && len(buf) > 0 {
		_, o.Err = o.W.Write(buf)
	}
	o.Flushes++
	return buf[:0]
}
