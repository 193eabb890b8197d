// Package arrow gives the batches of a scan as Arrow records, or as an IPC stream.
//
// Its functions take a schema and batches, so they serve a scan of one file and
// a frame alike:
//
//	arrow.NewRecordReader(scanner.Schema(), scanner.Batches(), arrow.Options{})
//	arrow.NewRecordReader(frame.Schema(), frame.Batches(ctx), arrow.Options{})
//
// docs/arrow.md lists the Arrow type of each column.
package arrow

import (
	"bufio"
	"cmp"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/vector"
)

// Options say how records are made. The zero value is the default.
type Options struct {
	// Allocator, if set, gives a reader's records all their memory. Otherwise they share
	// the scan's buffers where they can, and take the rest from memory.DefaultAllocator.
	// A stream uses it only for values that it has to convert.
	Allocator memory.Allocator

	// KeepInvalidUTF8 leaves strings unchecked, for a consumer that takes any bytes.
	// Otherwise each invalid byte becomes U+FFFD, as Arrow's strings must be UTF-8.
	KeepInvalidUTF8 bool

	// Int96Nanos gives INT96 timestamps in nanoseconds, and one outside the years 1677
	// to 2262 is an error. Otherwise they are in microseconds, and a finer one is an error.
	Int96Nanos bool

	// Views gives strings and binaries as string_view and binary_view, which can point into the scan's pages.
	Views bool

	// Dictionaries names top-level columns of strings or binaries to give as dictionaries, as categorical columns are.
	Dictionaries []string
}

// NewRecordReader returns a reader of the batches, which have that schema.
//
// A record never changes as the scan moves on. As everywhere in arrow-go, the reader
// releases it at the next call of Next: one that the caller has retained stays
// valid until the caller releases it, even after the file is closed. Releasing
// the reader ends the loop over the batches.
func NewRecordReader(schema *vector.Schema, batches iter.Seq2[*vector.Batch, error], opts Options) (array.RecordReader, error) {
	sharing := shareNothing
	if opts.Allocator == nil {
		sharing, opts.Allocator = shareOwned, memory.DefaultAllocator
	}
	c, err := newConverter(schema, opts, sharing)
	if err != nil {
		return nil, err
	}
	return recordReader{array.ReaderFromIter(c.schema, c.records(batches))}, nil
}

// A recordReader keeps its error, which arrow-go's own forgets at the next call of Next.
type recordReader struct{ array.RecordReader }

func (r recordReader) Next() bool { return r.Err() == nil && r.RecordReader.Next() }

// WriteStream writes the batches, which have that schema, in Arrow's IPC stream
// format. After an error w has the records before it, and then a message that is
// cut short, so that the program which reads the stream fails too.
func WriteStream(w io.Writer, schema *vector.Schema, batches iter.Seq2[*vector.Batch, error], opts Options) error {
	// The IPC writer makes a call for each length, buffer and padding. Larger buffers pass without a copy.
	out := bufio.NewWriterSize(w, 4<<10)
	err := writeRecords(out, schema, batches, opts)
	if err != nil {
		_, _ = out.WriteString(cutMessage) // out keeps a failure for Flush
	}
	// A write error takes priority, since the IPC writer would hide its cause.
	return cmp.Or(out.Flush(), err)
}

// cutMessage is a truncated message: it announces 256 bytes of metadata, and has fewer. The format cannot
// signal an error, and readers treat a stream that stops between messages as complete.
const cutMessage = "\xff\xff\xff\xff\x00\x01\x00\x00" + "parqvec failed: this stream is incomplete"

func writeRecords(out *bufio.Writer, schema *vector.Schema, batches iter.Seq2[*vector.Batch, error], opts Options) error {
	opts.Allocator = cmp.Or[memory.Allocator](opts.Allocator, pool{})
	c, err := newConverter(schema, opts, shareAll)
	if err != nil {
		return err
	}
	if err := checkStreamDepth(c.schema); err != nil {
		return err
	}
	stream := ipc.NewWriter(out, ipc.WithSchema(c.schema))
	for record, err := range c.records(batches) {
		if err == nil {
			err = stream.Write(record)
			record.Release()
		}
		if err = cmp.Or(err, out.Flush()); err != nil {
			return err
		}
	}
	return stream.Close()
}
