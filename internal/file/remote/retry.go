package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptrace"
	"net/url"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

const (
	defaultAttempts     = 4
	defaultStallTimeout = 10 * time.Second

	// The pause before a retry doubles each time. Jitter picks a time between half of it and all of it.
	firstPause = 200 * time.Millisecond
	maxPause   = 5 * time.Second

	// throttledTimeout is how long a throttled request is retried, unless Attempts is set.
	throttledTimeout = time.Minute
	// maxAdvisedPause is the longest wait that a server can ask for. Quotas are commonly reset every five minutes.
	maxAdvisedPause = 5 * time.Minute
)

// A Policy bounds the time that a request can take to fail. A field of 0 has its default.
type Policy struct {
	Attempts     int
	StallTimeout time.Duration
	Throttle     *Throttle // shared by the requests to one server; nil means none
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
	attemptsLeft := cmp.Or(p.Attempts, defaultAttempts)
	var throttledSince time.Time
	for n, pause := 1, firstPause; ; n, pause = n+1, min(2*pause, maxPause) {
		err := p.Throttle.run(ctx, timeout, func() error { return watch(ctx, timeout, attempt) })
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case !isTransient(err):
			return failure{err}
		case p.Attempts > 0 || !IsThrottled(err):
			attemptsLeft--
		case throttledSince.IsZero():
			throttledSince = time.Now()
		case time.Since(throttledSince) >= throttledTimeout:
			return failure{fmt.Errorf("%w (%d attempts in %v)", err, n, time.Since(throttledSince).Round(time.Second))}
		}
		if attemptsLeft == 0 {
			return failure{fmt.Errorf("%w (attempt %d of %d)", err, n, n)}
		}
		select {
		case <-time.After(pauseAfter(err, pause, timeout)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func pauseAfter(err error, backoff, stallTimeout time.Duration) time.Duration {
	pause := min(backoff/2+rand.N(backoff/2), stallTimeout)
	refusal, ok := errors.AsType[*Refusal](err)
	switch {
	case !ok:
		return pause
	case refusal.retryAfter > maxAdvisedPause:
		return stallTimeout
	}
	return max(pause, refusal.retryAfter)
}

// watch makes one attempt, and ends it if it stalls.
func watch(parent context.Context, timeout time.Duration, attempt Attempt) error {
	var connection atomic.Pointer[net.Conn]
	ctx, cancel := context.WithCancel(httptrace.WithClientTrace(parent, &httptrace.ClientTrace{
		GetConn:     func(string) { connection.Store(nil) },
		GotConn:     func(info httptrace.GotConnInfo) { connection.Store(&info.Conn) },
		PutIdleConn: func(error) { connection.Store(nil) },
	}))
	defer cancel()
	timer := time.AfterFunc(timeout, cancel)
	defer timer.Stop()
	err := attempt(ctx, func() { timer.Reset(timeout) })
	if err == nil || ctx.Err() == nil || parent.Err() != nil {
		return err
	}
	// Cancelling an HTTP/2 request leaves its connection in the pool, where the retry would find it.
	if conn := connection.Load(); conn != nil {
		abort(*conn)
	}
	return Transient(fmt.Errorf("the request stalled for %v", timeout))
}

// abort closes a connection without TLS's closing message, which could block.
func abort(conn net.Conn) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	_ = conn.Close() // the transport may have closed it already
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
