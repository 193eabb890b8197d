package http

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// A server sends the requests for one URL.
type server struct {
	client   *http.Client
	template *http.Request
	secret   http.Header // the user's fields, which only the URL's own host may see

	// redirected is the request that the last redirect led to. It saves each range a round trip, until it fails.
	redirected atomic.Pointer[http.Request]
}

// get is a remote.Getter.
func (s *server) get(ctx context.Context, r remote.Request) (*http.Response, error) {
	if target := s.redirected.Load(); target != nil {
		response, _, err := s.send(ctx, target, r)
		switch {
		case remote.IsThrottled(err):
			return nil, err
		case err == nil && response.StatusCode == http.StatusPartialContent:
			return s.forgetOnFailure(response, target), nil
		case err == nil: // such as a login page
			response.Body.Close()
		}
		// A signed URL expires, and the original one then leads to a new one.
		s.redirected.CompareAndSwap(target, nil)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	response, target, err := s.send(ctx, s.template, r)
	if err != nil || target == nil || response.StatusCode != http.StatusPartialContent {
		return response, err
	}
	s.redirected.Store(target)
	return s.forgetOnFailure(response, target), nil
}

func (s *server) forgetOnFailure(response *http.Response, target *http.Request) *http.Response {
	response.Body = watchedBody{response.Body, func() { s.redirected.CompareAndSwap(target, nil) }}
	return response
}

type watchedBody struct {
	io.ReadCloser
	onFailure func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.onFailure()
	}
	return n, err
}

// send makes one request. target is where its redirects led, or nil if there were none.
func (s *server) send(ctx context.Context, template *http.Request, r remote.Request) (_ *http.Response, target *http.Request, _ error) {
	request := template.Clone(ctx)
	for name, value := range map[string]string{"Range": r.Range, "If-Match": r.IfMatch, "If-Unmodified-Since": r.IfUnmodifiedSince} {
		request.Header.Del(name)
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	client := *s.client
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		err := s.checkRedirect(next, via)
		target = next.Clone(context.Background())
		target.Response = nil
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, remote.Unanswered(err)
	}
	switch encoding := response.Header.Get("Content-Encoding"); {
	case response.StatusCode >= http.StatusMultipleChoices:
		err = remote.NewRefusal(response)
	case encoding != "" && !strings.EqualFold(encoding, "identity"):
		err = fmt.Errorf("the server sends the file with the Content-Encoding %q, so its parts cannot be read", encoding)
	default:
		return response, target, nil
	}
	response.Body.Close()
	return nil, nil, err
}

// checkRedirect removes Referer, since the URL's query may be secret, and
// the user's headers when the host changes or HTTPS becomes HTTP.
func (s *server) checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 10 // as in net/http
	next.Header.Del("Referer")
	if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme == "http" && first.Scheme == "https" {
		for name := range s.secret {
			next.Header.Del(name)
		}
		next.Header.Set("Accept-Encoding", "identity")
	}
	if s.client.CheckRedirect != nil {
		return s.client.CheckRedirect(next, via)
	}
	if len(via) >= maxRedirects {
		return fmt.Errorf("stopped after %d redirects", maxRedirects)
	}
	return nil
}
