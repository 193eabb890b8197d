package azure

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
)

// An authorizer adds credentials to a finished request. If they can be renewed, it returns a function that discards them.
type authorizer func(request *http.Request, account string) (discard func(), _ error)

// newAuthorizers returns one for the account of the settings, and one for other accounts, which must not see its SAS token.
func newAuthorizers(opts *Options, s *settings) (own, other authorizer, err error) {
	if opts.Anonymous {
		return anonymous, anonymous, nil
	}
	other = withToken(addBearer, func(ctx context.Context) (string, time.Time, error) { return entraToken(ctx, opts.Credential) })
	switch {
	case opts.SAS != nil:
		return withToken(addSAS, opts.SAS), other, nil
	case s.key != "":
		own, err = withSharedKey(s.key)
		return own, other, err
	case s.sas != "":
		return func(request *http.Request, _ string) (func(), error) { return nil, addSAS(request, s.sas) }, other, nil
	}
	return other, other, nil
}

func anonymous(*http.Request, string) (func(), error) { return nil, nil }

func withToken(add func(*http.Request, string) error, fetch func(context.Context) (string, time.Time, error)) authorizer {
	tokens := &objectstore.TokenCache[string]{Fetch: fetch}
	return func(request *http.Request, _ string) (func(), error) {
		token, discard, err := tokens.Get(request.Context())
		if err != nil {
			return nil, err
		}
		return discard, add(request, token)
	}
}

func addBearer(request *http.Request, token string) error {
	request.Header.Set("Authorization", "Bearer "+token)
	return nil
}

func addSAS(request *http.Request, token string) error {
	// A signature is in base64, so a plus in it is no space.
	query, err := url.ParseQuery(strings.ReplaceAll(strings.TrimPrefix(strings.TrimSpace(token), "?"), "+", "%2B"))
	if err != nil || !query.Has("sig") {
		return errors.New("the SAS token is malformed: it must be a URL's query, with a signature in sig")
	}
	maps.Copy(query, request.URL.Query())
	request.URL.RawQuery = objectstore.EncodeQuery(query)
	return nil
}

// withSharedKey signs by Azure's Shared Key scheme. The SDK does not export its signer.
func withSharedKey(encoded string) (authorizer, error) {
	key, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errors.New("the account key is not in base64")
	}
	return func(request *http.Request, account string) (func(), error) {
		if account == "" {
			return nil, errors.New("an account key needs the account's name: set AZURE_STORAGE_ACCOUNT")
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(stringToSign(request, account)))
		request.Header.Set("Authorization", "SharedKey "+account+":"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
		return nil, nil
	}, nil
}

// stringToSign covers the requests of this package: their x-ms fields are these two, and their parameters have lower-case names.
func stringToSign(request *http.Request, account string) string {
	var text strings.Builder
	fmt.Fprintln(&text, request.Method)
	for _, name := range []string{
		"Content-Encoding", "Content-Language", "Content-Length", "Content-MD5", "Content-Type", "Date",
		"If-Modified-Since", "If-Match", "If-None-Match", "If-Unmodified-Since", "Range",
	} {
		fmt.Fprintln(&text, request.Header.Get(name))
	}
	for _, name := range []string{"x-ms-date", "x-ms-version"} {
		fmt.Fprintf(&text, "%s:%s\n", name, request.Header.Get(name))
	}
	fmt.Fprintf(&text, "/%s%s", account, request.URL.EscapedPath())
	query := request.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		fmt.Fprintf(&text, "\n%s:%s", name, query.Get(name))
	}
	return text.String()
}
