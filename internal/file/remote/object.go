// Package remote reads a file by HTTP range requests. It holds what the object stores and plain HTTP share:
// the validation of responses, and retries.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// ParallelReads is the number of requests that a scan keeps in flight.
const ParallelReads = 32

// A Request holds the header fields of a GET. An empty one is not sent.
type Request struct {
	Range, IfMatch, IfUnmodifiedSince string
}

// A Getter sends one request. It returns a *Refusal for an unsuccessful status.
type Getter func(context.Context, Request) (*http.Response, error)

// An Object is a reader.ParallelSource. All its reads give one version of the file, or fail.
type Object struct {
	// NoSuffixRanges says that the server is known to have no ranges like bytes=-N.
	NoSuffixRanges bool

	get    Getter
	policy Policy

	mu      sync.Mutex
	version version
	tail    []byte // the file's last bytes, to detect changes if the server states no version
	isFresh bool   // the file was read within a second of its Last-Modified, so a later version may have the same date
}

// A version is what the responses so far have said about the file.
type version struct {
	etag, modified string
	size           int64 // -1 until it is known
}

// NewObject returns the version with that ETag or, if that is empty, the one that its first read finds.
func NewObject(get Getter, policy Policy, etag string) *Object {
	return &Object{get: get, policy: policy, version: version{etag: etag, size: -1}}
}

// ParallelReads implements reader.ParallelSource.
func (*Object) ParallelReads() int { return ParallelReads }

// ReadTail implements reader.Source. It takes one request, or up to three if the server has no suffix ranges.
func (o *Object) ReadTail(ctx context.Context, p []byte) (n int, size int64, err error) {
	err = o.policy.Do(ctx, func(ctx context.Context, progress func()) (err error) {
		if o.NoSuffixRanges {
			n, err = o.receiveHead(ctx, p, progress)
			return err
		}
		n, err = o.receive(ctx, p, suffix, progress)
		if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.mayRejectSuffix() {
			_, err = o.receiveHead(ctx, make([]byte, 1), progress) // a URL that is signed for GET does not allow HEAD
		}
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	size = o.known().size
	p = p[:min(int64(len(p)), size)]
	start := size - int64(len(p))
	if err := o.fill(ctx, p[n:], start+int64(n)); err != nil {
		return 0, 0, err
	}
	return len(p), size, o.compareTail(ctx, p, start)
}

// receiveHead learns the size by asking for the first len(p) bytes, which are all of a small file.
// It moves those that are also among the last len(p) to the start of p, and returns their number.
func (o *Object) receiveHead(ctx context.Context, p []byte, progress func()) (int, error) {
	if len(p) == 0 {
		_, err := o.receiveHead(ctx, make([]byte, 1), progress)
		return 0, err
	}
	n, err := o.receive(ctx, p, 0, progress)
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		return 0, o.checkVersion(version{size: 0}) // only an empty file has no first byte
	}
	if err != nil {
		return 0, err
	}
	tailStart := max(0, o.known().size-int64(len(p)))
	return copy(p, p[min(tailStart, int64(n)):n]), nil
}

// ReadAt implements reader.Source.
func (o *Object) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("the offset %d is negative", offset)
	}
	if len(p) == 0 {
		return 0, nil
	}
	if err := o.fill(ctx, p, offset); err != nil {
		return 0, err
	}
	n := max(0, min(int64(len(p)), o.known().size-offset))
	if err := o.compareTail(ctx, p[:n], offset); err != nil {
		return 0, err
	}
	if n < int64(len(p)) {
		return int(n), io.EOF
	}
	return len(p), nil
}

// fill reads p, or as much of it as the file has. A retry resumes where the last response broke off.
func (o *Object) fill(ctx context.Context, p []byte, offset int64) error {
	return o.policy.Do(ctx, func(ctx context.Context, progress func()) error {
		for n := minProgress; ; {
			if size := o.known().size; len(p) == 0 || size >= 0 && offset >= size {
				return nil
			}
			// A server may send less than it was asked for, but not so little that the read would never end.
			if n < minProgress {
				return Transient(fmt.Errorf("the server sent only %d bytes of a range", n))
			}
			var err error
			n, err = o.receive(ctx, p, offset, progress)
			p, offset = p[n:], offset+int64(n)
			if err != nil {
				return err
			}
		}
	})
}

// suffix is the offset that stands for the last bytes of the file.
const suffix = -1

// receive makes one request, and returns how much of p it filled. Unless it fails, the size is then known.
func (o *Object) receive(ctx context.Context, p []byte, offset int64, progress func()) (int, error) {
	response, err := o.get(ctx, o.request(offset, int64(len(p))))
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Status == http.StatusRequestedRangeNotSatisfiable {
		if size, ok := parseUnsatisfied(refusal.ContentRange); ok && (offset == suffix || offset >= size) {
			return 0, o.checkVersion(version{size: size})
		}
	}
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	sent, err := sentPart(response)
	if err != nil {
		return 0, err
	}
	if err := o.checkVersion(version{response.Header.Get("ETag"), response.Header.Get("Last-Modified"), sent.size}); err != nil {
		return 0, err
	}
	o.noteAge(response.Header)
	start := offset
	if offset == suffix {
		start = max(0, sent.size-int64(len(p)))
	}
	switch {
	case sent.start == start && sent.end <= start+int64(len(p)):
		return readBody(response.Body, p[:sent.end-start], progress)
	case offset == suffix: // now that the size is known, a plain range may do better
		return 0, nil
	case response.StatusCode == http.StatusOK:
		return 0, errIgnoresRange
	}
	return 0, fmt.Errorf("the server sent bytes %d to %d, which were not asked for", sent.start, sent.end-1)
}

func (o *Object) request(offset, length int64) Request {
	r := Request{Range: fmt.Sprintf("bytes=%d-%d", offset, offset+length-1)}
	if offset == suffix {
		r.Range = fmt.Sprintf("bytes=-%d", length)
	}
	// If-Match compares strongly, so a weak tag would never match.
	if v := o.known(); v.isStrong() {
		r.IfMatch = v.etag
	} else {
		r.IfUnmodifiedSince = v.modified
	}
	return r
}

func (o *Object) known() version {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.version
}

// checkVersion compares a response with earlier ones, as some servers ignore preconditions.
func (o *Object) checkVersion(seen version) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	v := &o.version
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch bare := func(etag string) string { return strings.Trim(strings.TrimPrefix(etag, "W/"), `"`) }; {
	case differ(bare(v.etag), bare(seen.etag)):
		return fmt.Errorf("%w: its version was %s, and is %s", errs.ErrChanged, v.etag, seen.etag)
	case v.size >= 0 && v.size != seen.size:
		return fmt.Errorf("%w: it had %d bytes, and has %d", errs.ErrChanged, v.size, seen.size)
	case !v.isStrong() && differ(v.modified, seen.modified):
		return fmt.Errorf("%w: it was last modified on %s", errs.ErrChanged, seen.modified)
	}
	*v = version{cmp.Or(v.etag, seen.etag), cmp.Or(v.modified, seen.modified), seen.size}
	return nil
}

func (o *Object) noteAge(header http.Header) {
	modified, err := http.ParseTime(header.Get("Last-Modified"))
	now, dateErr := http.ParseTime(header.Get("Date"))
	o.mu.Lock()
	defer o.mu.Unlock()
	o.isFresh = o.isFresh || err == nil && dateErr == nil && now.Sub(modified).Abs() <= time.Second
}

// hasVersion reports whether a change to the file would show in the response headers.
func (o *Object) hasVersion() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.version.isStrong() || !o.isFresh && (o.version.etag != "" || o.version.modified != "")
}

func (v version) isStrong() bool { return strings.HasPrefix(v.etag, `"`) }

// tailSize is enough to include the offsets and statistics of the last chunks in the footer.
const tailSize = 16 << 10

// compareTail is called after p was read. If the server states no version, it checks that the file's
// last bytes are unchanged.
func (o *Object) compareTail(ctx context.Context, p []byte, offset int64) error {
	if o.hasVersion() {
		return nil
	}
	v := o.known()
	tail := make([]byte, min(v.size, tailSize))
	if offset+int64(len(p)) == v.size && len(p) >= len(tail) {
		copy(tail, p[len(p)-len(tail):])
	} else if err := o.fill(ctx, tail, v.size-int64(len(tail))); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tail != nil && !bytes.Equal(o.tail, tail) {
		return fmt.Errorf("%w: its footer is another", errs.ErrChanged)
	}
	o.tail = tail
	return nil
}
