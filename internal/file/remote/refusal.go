package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A Refusal is a response with an unsuccessful status. It leaves out the server's message, which may
// repeat the request with its signature.
type Refusal struct {
	Status       int
	Code         string // the store's, such as NoSuchKey
	ContentRange string
	retryAfter   time.Duration
}

// NewRefusal returns the refusal that a response states.
func NewRefusal(response *http.Response) *Refusal {
	return &Refusal{
		Status:       response.StatusCode,
		ContentRange: response.Header.Get("Content-Range"),
		retryAfter:   advisedPause(response.Header),
	}
}

var codeSyntax = regexp.MustCompile(`^[A-Za-z_]{1,60}$`)

// SetCode keeps a server's error code if it is a plain word, which cannot hold a signature.
func (r *Refusal) SetCode(code string) {
	if codeSyntax.MatchString(code) {
		r.Code = code
	}
}

func (r *Refusal) Error() string {
	answer := fmt.Sprintf("the server answered %d %s", r.Status, cmp.Or(r.Code, http.StatusText(r.Status)))
	if kind := r.Unwrap(); kind != nil {
		return fmt.Sprintf("%v: %s", kind, answer)
	}
	return answer
}

// Unwrap returns what the status means, if callers can test for that.
func (r *Refusal) Unwrap() error {
	if r.IsBadToken() || r.Code == "PublicAccessNotPermitted" { // which Azure sends as a 409
		return fs.ErrPermission
	}
	switch r.Status {
	case http.StatusNotFound, http.StatusGone:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	case http.StatusPreconditionFailed:
		return errs.ErrChanged
	}
	return nil
}

// IsBadToken reports whether S3 refused a session token, which it does with status 400.
func (r *Refusal) IsBadToken() bool {
	return r.Code == "ExpiredToken" || r.Code == "TokenRefreshRequired" || r.Code == "InvalidToken"
}

// IsThrottled reports whether an error is a server's request for fewer requests.
func IsThrottled(err error) bool {
	r, ok := errors.AsType[*Refusal](err)
	return ok && (r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable)
}

// mayRejectSuffix reports whether the refusal is one that servers give to a range like bytes=-N.
func (r *Refusal) mayRejectSuffix() bool {
	return r.Status == http.StatusRequestedRangeNotSatisfiable || r.Status == http.StatusNotImplemented ||
		r.Status == http.StatusBadRequest && !r.IsBadToken() && !r.isTransient()
}

func (r *Refusal) isTransient() bool {
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return r.Code == "RequestTimeout" // which S3 sends as a 400
}
