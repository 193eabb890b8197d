package gcs

import (
	"cmp"
	"context"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/remote"
)

// get makes one request, for a range unless that is "". It repeats it once if the token is refused.
func (f *FS) get(ctx context.Context, resource string, query url.Values, byteRange string) (*http.Response, error) {
	for isRenewed := false; ; isRenewed = true {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, resource+"?"+objectstore.EncodeQuery(query), nil)
		if err != nil {
			return nil, err
		}
		if byteRange != "" {
			request.Header.Set("Range", byteRange)
		}
		discard, err := f.authorize(request)
		if err != nil {
			return nil, err
		}
		response, err := objectstore.Send(f.client, request)
		if err != nil || response.StatusCode < http.StatusMultipleChoices {
			return response, err
		}
		refusal := refusalOf(response)
		if refusal.Status != http.StatusUnauthorized || discard == nil || isRenewed {
			return nil, refusal
		}
		discard()
	}
}

// authorize returns a function that discards the token that it added, or nil if it added none.
func (f *FS) authorize(request *http.Request) (discard func(), err error) {
	var c credential
	if f.credentials != nil {
		if c, discard, err = f.credentials.Get(request.Context()); err != nil {
			return nil, err
		}
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if project := cmp.Or(f.quotaProject, c.quotaProject); project != "" {
		request.Header.Set("X-Goog-User-Project", project)
	}
	return discard, nil
}

// refusalOf closes the response.
func refusalOf(response *http.Response) *remote.Refusal {
	const maxErrorBytes = 64 << 10
	var answer struct {
		Error struct {
			Errors []struct {
				Reason string `json:"reason"`
			} `json:"errors"`
		} `json:"error"`
	}
	refusal := remote.NewRefusal(response)
	body, _ := remote.ReadDocument(response, maxErrorBytes, func() {}) // the status alone will do
	if json.Unmarshal(body, &answer) == nil && len(answer.Error.Errors) > 0 {
		refusal.SetCode(answer.Error.Errors[0].Reason)
	}
	return refusal
}
