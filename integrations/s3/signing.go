package s3

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// leaveEncodingUnsigned sets Accept-Encoding after the signature, since proxies and stores such as Google's rewrite it.
func leaveEncodingUnsigned(stack *middleware.Stack) error {
	const signing = "Signing"
	remove := editHeader("RemoveAcceptEncoding", func(h http.Header) { h.Del("Accept-Encoding") })
	if err := stack.Finalize.Insert(remove, signing, middleware.Before); err != nil {
		return err
	}
	// Without the field, net/http asks for gzip.
	restore := editHeader("RestoreAcceptEncoding", func(h http.Header) { h.Set("Accept-Encoding", "identity") })
	return stack.Finalize.Insert(restore, signing, middleware.After)
}

func editHeader(id string, edit func(http.Header)) middleware.FinalizeMiddleware {
	return middleware.FinalizeMiddlewareFunc(id, func(
		ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
	) (middleware.FinalizeOutput, middleware.Metadata, error) {
		edit(in.Request.(*smithyhttp.Request).Header)
		return next.HandleFinalize(ctx, in)
	})
}

// credentials holds the provider that requests are signed with.
type credentials struct {
	// reload reads AWS's settings again, since a profile's keys are otherwise read only once. It is nil for a user's client.
	reload func(context.Context) (aws.Config, error)

	mu       sync.Mutex
	provider aws.CredentialsProvider
	renewals int
}

func (c *credentials) current() (provider aws.CredentialsProvider, renewals int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.provider, c.renewals
}

// renew discards the credentials that current returned with that count, unless another request has done so already.
func (c *credentials) renew(ctx context.Context, renewals int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if renewals != c.renewals {
		return
	}
	c.renewals++
	if cache, ok := c.provider.(interface{ Invalidate() }); ok {
		cache.Invalidate()
	}
	if c.reload == nil {
		return
	}
	// If the settings no longer load, the next request reports that the old credentials have expired.
	if settings, err := c.reload(ctx); err == nil {
		c.provider = settings.Credentials
	}
}

// mayHaveExpired reports whether a refusal blames the session token. An answer to HEAD has only a status to say so.
func mayHaveExpired(refusal *remote.Refusal, request *http.Request) bool {
	return refusal.IsBadToken() ||
		request.Method == http.MethodHead && refusal.Status == http.StatusBadRequest && request.Header.Get("X-Amz-Security-Token") != ""
}

// isSkewed reports whether a request was refused with a signing time far from the server's. It does not
// go by the code RequestTimeTooSkewed, which an answer to HEAD lacks.
func isSkewed(response *http.Response) bool {
	const maxSkew = 4 * time.Minute // as in the SDK
	signed, err := time.Parse("20060102T150405Z", response.Request.Header.Get("X-Amz-Date"))
	now, dateErr := http.ParseTime(response.Header.Get("Date"))
	isRefused := response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusBadRequest
	return isRefused && err == nil && dateErr == nil && now.Sub(signed).Abs() > maxSkew
}
