package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"regexp"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

const (
	defaultAttempts     = 4
	defaultStallTimeout = 10 * time.Second

	// The pause before a retry doubles each time. Jitter picks a time between half of it and all of it.
	firstPause = 200 * time.Millisecond
	maxPause   = 5 * time.Second
)

// A Policy bounds the time that a request can take to fail. A field of 0 has its default.
type Policy struct {
	Attempts     int
	StallTimeout time.Duration
}

// Validate reports a policy that makes no sense.
func (p Policy) Validate() error {
	if p.Attempts < 0 || p.StallTimeout < 0 {
		return fmt.Errorf("the %d attempts or the stall timeout of %v is negative", p.Attempts, p.StallTimeout)
	}
	return nil
}

// An Attempt is cancelled when it has not called progress for the stall timeout.
type Attempt func(ctx context.Context, progress func()) error

// Do repeats an attempt while its error is transient. Passwords and queries of URLs are
// removed from the error's text.
func (p Policy) Do(ctx context.Context, attempt Attempt) error {
	timeout := cmp.Or(p.StallTimeout, defaultStallTimeout)
	for n, pause := 1, firstPause; ; n, pause = n+1, min(2*pause, maxPause) {
		err := watch(ctx, timeout, attempt)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isTransient(err):
			return failure{err}
		case n == cmp.Or(p.Attempts, defaultAttempts):
			return failure{fmt.Errorf("%w (attempt %d of %d)", err, n, n)}
		}
		wait := pause/2 + rand.N(pause/2)
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			wait = max(wait, refusal.retryAfter)
		}
		select {
		case <-time.After(min(wait, timeout)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func watch(ctx context.Context, timeout time.Duration, attempt Attempt) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(timeout, cancel)
	defer timer.Stop()
	err := attempt(ctx, func() { timer.Reset(timeout) })
	if err != nil && ctx.Err() != nil {
		return Transient(fmt.Errorf("the request stalled for %v", timeout))
	}
	return err
}

// Transient marks a failure that is worth another attempt.
func Transient(err error) error { return transient{err} }

type transient struct{ error }

func (t transient) Unwrap() error { return t.error }

func isTransient(err error) bool {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && refusal.isTransient() || errors.As(err, new(transient))
}

// Unanswered wraps the error of an HTTP client that got no response, and leaves out its URL. The result is
// transient, except for an unknown host or a bad certificate.
func Unanswered(err error) error {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err
	}
	err = fmt.Errorf("the server did not answer: %w", err)
	if dns, ok := errors.AsType[*net.DNSError](err); ok && dns.IsNotFound || errors.As(err, new(*tls.CertificateVerificationError)) {
		return err
	}
	return Transient(err)
}

// A failure is the final error of a request, after any retries.
type failure struct{ cause error }

// secrets matches a URL's password and its query. Client errors may quote any URL, such as that of a bad redirect.
var secrets = regexp.MustCompile(`(//)[^/\s"]*@|\?[^"\n]*`)

func (f failure) Error() string   { return secrets.ReplaceAllString(f.cause.Error(), "$1") }
func (f failure) Unwrap() []error { return []error{errs.ErrTransfer, f.cause} }
