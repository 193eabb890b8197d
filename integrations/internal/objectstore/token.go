package objectstore

import (
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"
)

// A TokenCache holds a short-lived credential, and fetches the next when it is about to expire or was refused.
type TokenCache[T any] struct {
	// Fetch returns a new credential. A zero expiry means that it is unknown.
	Fetch func(context.Context) (_ T, expiry time.Time, _ error)

	mu      sync.Mutex
	current *fetched[T]
}

// The fields of a fetched are set before done is closed.
type fetched[T any] struct {
	done    chan struct{}
	value   T
	renewAt time.Time
	err     error
}

const (
	// fetchTimeout is longer than a request's stall timeout, as a vendor's command-line tool can be slow to start.
	fetchTimeout = time.Minute
	// expiryMargin allows for the time that a request takes, and for clocks that differ.
	expiryMargin = time.Minute
)

// Get returns the credential, and a function to call if a server refuses it. Concurrent calls share one
// fetch, which goes on if they give up, so that a retry can wait for it again.
func (c *TokenCache[T]) Get(ctx context.Context) (_ T, discard func(), _ error) {
	c.mu.Lock()
	if c.current == nil || c.current.isStale() {
		c.current = &fetched[T]{done: make(chan struct{})}
		go c.fill(c.current)
	}
	f := c.current
	c.mu.Unlock()
	select {
	case <-f.done:
		return f.value, func() { c.discard(f) }, f.err
	case <-ctx.Done():
		return *new(T), nil, ctx.Err()
	}
}

func (c *TokenCache[T]) fill(f *fetched[T]) {
	defer close(f.done)
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	var expiry time.Time
	f.value, expiry, f.err = c.Fetch(ctx)
	if errors.Is(f.err, fs.ErrNotExist) { // a scan would take it for a missing data file, and might skip that
		f.err = errors.New(f.err.Error())
	}
	if !expiry.IsZero() {
		f.renewAt = expiry.Add(-min(expiryMargin, time.Until(expiry)/2))
	}
}

func (c *TokenCache[T]) discard(f *fetched[T]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == f {
		c.current = nil
	}
}

func (f *fetched[T]) isStale() bool {
	select {
	case <-f.done:
		return f.err != nil || !f.renewAt.IsZero() && time.Now().After(f.renewAt)
	default:
		return false
	}
}
