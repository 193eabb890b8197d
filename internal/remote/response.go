package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/parqvec/parqvec/internal/errs"
)

var errIgnoresRange = errors.New("the server ignores Range and sends the whole file, but Parquet is read in parts")

// A part is the bytes from start up to end of a file of that size.
type part struct{ start, end, size int64 }

// sentPart returns what the body of a response holds.
func sentPart(response *http.Response) (p part, err error) {
	text := response.Header.Get("Content-Range")
	switch status := response.StatusCode; {
	case status == http.StatusOK && text == "" && response.ContentLength < 0:
		return p, errIgnoresRange
	case status == http.StatusOK && text == "":
		return part{0, response.ContentLength, response.ContentLength}, nil
	case text == "bytes 0--1/0": // how Go's own server gives the suffix of an empty file
		return part{}, nil
	case status != http.StatusOK && status != http.StatusPartialContent:
		return p, &Refusal{Status: status}
	}
	var last int64
	if _, err := fmt.Sscanf(text, "bytes %d-%d/%d", &p.start, &last, &p.size); err != nil || p.start < 0 || last < p.start || last >= p.size {
		return p, fmt.Errorf("the server's Content-Range, %q, does not state a range and the file's size", text)
	}
	if p.end = last + 1; response.ContentLength >= 0 && response.ContentLength != p.end-p.start {
		return p, fmt.Errorf("the server's Content-Range, %q, contradicts its Content-Length of %d", text, response.ContentLength)
	}
	return p, nil
}

// parseUnsatisfied returns the size that the Content-Range of a status 416 states.
func parseUnsatisfied(text string) (size int64, ok bool) {
	_, err := fmt.Sscanf(text, "bytes */%d", &size)
	return size, err == nil && size >= 0
}

// stride is the least that counts as progress, so that a trickle is a stall too.
const stride = 16 << 10

func readBody(body io.Reader, p []byte, progress func()) (done int, err error) {
	for done < len(p) {
		progress()
		n, err := io.ReadFull(body, p[done:min(done+stride, len(p))])
		if done += n; errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return done, Transient(fmt.Errorf("the response was cut after %d of its %d bytes: %w", done, len(p), err))
		}
	}
	// A connection is used again only once its body has been seen to end.
	if n, _ := body.Read(make([]byte, 1)); n > 0 {
		return 0, errors.New("the response is longer than its Content-Range says")
	}
	return done, nil
}

// A Refusal is an answer whose status is no success. It holds none of the
// server's own sentences, which may repeat a request with its signature.
type Refusal struct {
	Status       int
	Code         string // S3's, such as NoSuchKey
	ContentRange string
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
