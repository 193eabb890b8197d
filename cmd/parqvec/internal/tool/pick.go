package tool

import (
	"context"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// A Pick selects rows by number, in place of an offset and a limit. At most one of Take, Sample and Tail is not nil.
type Pick struct {
	Take         []int64
	Sample, Tail *int64
	Seed         uint64
}

// MaxRows returns the most rows that the pick gives, and false if there is no pick.
func (p Pick) MaxRows() (int64, bool) {
	switch {
	case p.Sample != nil:
		return *p.Sample, true
	case p.Tail != nil:
		return *p.Tail, true
	default:
		return int64(len(p.Take)), p.Take != nil
	}
}

func (p Pick) isSet() bool {
	_, ok := p.MaxRows()
	return ok
}

// withBatchesOf calls use with the schema and the picked rows of a file.
func (p Pick) withBatchesOf(ctx context.Context, f *reader.File, opts reader.Options, use func(*vector.Schema, batches) error) error {
	opts.Limit = new(int64(0)) // this scan is only for its schema, and must not prefetch
	scanner, err := f.Scan(ctx, opts)
	if err != nil {
		return err
	}
	scanner.Close()
	return use(scanner.Schema(), p.ofFile(ctx, f, opts))
}

// ofFile needs a pick that is set.
func (p Pick) ofFile(ctx context.Context, f *reader.File, opts reader.Options) batches {
	opts.Limit = nil // Show sets one, but stops by itself
	switch {
	case p.Sample != nil:
		return f.Sample(ctx, *p.Sample, p.Seed, opts)
	case p.Tail != nil:
		return f.Tail(ctx, *p.Tail, opts)
	default:
		return f.Take(ctx, p.Take, opts)
	}
}

func (p Pick) ofFrame(frame *scanexec.Frame) (*scanexec.Frame, error) {
	switch {
	case p.Sample != nil:
		return frame.Sample(*p.Sample, p.Seed)
	case p.Tail != nil:
		return frame.Tail(*p.Tail)
	case p.Take != nil:
		return frame.Take(p.Take)
	default:
		return frame, nil
	}
}
