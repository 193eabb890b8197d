package fetch

import "context"

// A Semaphore has as many slots as its capacity. A nil one has no limit.
type Semaphore chan struct{}

// Acquire waits for a slot.
func (s Semaphore) Acquire() {
	if s != nil {
		s <- struct{}{}
	}
}

// Release frees a slot.
func (s Semaphore) Release() {
	if s != nil {
		<-s
	}
}

// Slots are shared by the scans of several files from one slow file system.
type Slots struct {
	// Reads bounds the prefetches in flight.
	Reads Semaphore
	// Decoders bounds the scans that decode. A scan that is given it runs on one goroutine, which holds a slot. It
	// frees the slot while it waits for its source, so that a file whose bytes have arrived can be decoded meanwhile.
	Decoders Semaphore
}

type slotsKey struct{}

// WithSlots returns a context whose prefetchers use slots.
func WithSlots(ctx context.Context, slots Slots) context.Context {
	return context.WithValue(ctx, slotsKey{}, slots)
}

func slotsOf(ctx context.Context) Slots {
	slots, _ := ctx.Value(slotsKey{}).(Slots)
	return slots
}
