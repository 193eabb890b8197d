package remote

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A Refusal is a response with an unsuccessful status. It leaves out the server's message, which may
// repeat the request with its signature.
type Refusal struct {
	Status       int
	Code         string // S3's, such as NoSuchKey
	ContentRange string
	retryAfter   time.Duration
}

// NewRefusal returns the refusal that a response states.
func NewRefusal(response *http.Response) *Refusal {
	return &Refusal{
		Status:       response.StatusCode,
		ContentRange: response.Header.Get("Content-Range"),
		retryAfter:   timeUntil(response.Header.Get("Retry-After")),
	}
}

// timeUntil parses Retry-After: a number of seconds or a date. Other text gives 0.
func timeUntil(text string) time.Duration {
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseUint(text, 10, 32) // saturates on overflow
	return time.Duration(seconds) * time.Second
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

func (r *Refusal) isTransient() bool {
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return r.Code == "RequestTimeout" // which S3 sends as a 400
}
