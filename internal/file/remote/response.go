package remote

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/parqvec/parqvec/internal/base/errs"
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
		return p, NewRefusal(response)
	}
	var last int64
	if _, err := fmt.Sscanf(text, "bytes %d-%d/%d", &p.start, &last, &p.size); err != nil || p.start < 0 || last < p.start || last >= p.size {
		return p, fmt.Errorf("the server's Content-Range, %q, does not state a range and the file's size", text)
	}
	p.end = last + 1
	if response.ContentLength >= 0 && response.ContentLength != p.end-p.start {
		return p, fmt.Errorf("the server's Content-Range, %q, contradicts its Content-Length of %d", text, response.ContentLength)
	}
	return p, nil
}

// parseUnsatisfied returns the size that the Content-Range of a status 416 states.
func parseUnsatisfied(text string) (size int64, ok bool) {
	_, err := fmt.Sscanf(text, "bytes */%d", &size)
	return size, err == nil && size >= 0
}

// minProgress is the fewest bytes that count as progress, so that a very slow response times out too.
const minProgress = 16 << 10

func readBody(body io.Reader, p []byte, progress func()) (done int, err error) {
	for done < len(p) {
		progress()
		n, err := io.ReadFull(body, p[done:min(done+minProgress, len(p))])
		done += n
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return done, Transient(fmt.Errorf("the response was cut after %d of its %d bytes: %w", done, len(p), err))
		}
	}
	// A connection is reused only if its body has been read to EOF.
	if n, _ := body.Read(make([]byte, 1)); n > 0 {
		return 0, errors.New("the response is longer than its Content-Range says")
	}
	return done, nil
}

// ReadDocument reads and closes the body of a response that is no range of a file, such as a listing.
func ReadDocument(response *http.Response, maxBytes int64, progress func()) ([]byte, error) {
	defer response.Body.Close()
	var body bytes.Buffer
	for {
		progress()
		switch _, err := io.CopyN(&body, response.Body, minProgress); {
		case int64(body.Len()) > maxBytes:
			return nil, errs.Limit("the answer is longer than %d bytes", maxBytes)
		case errors.Is(err, io.EOF):
			return body.Bytes(), nil
		case err != nil:
			return nil, Transient(fmt.Errorf("the response was cut after %d bytes: %w", body.Len(), err))
		}
	}
}
