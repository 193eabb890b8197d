package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/remote"
)

// A client makes the authenticated requests to one catalog.
type client struct {
	http  *http.Client
	oauth *clientcredentials.Config // nil if the token is the user's

	mu    sync.Mutex
	token *oauth2.Token
}

// A catalog reads the table's metadata file before it answers, so it gets longer than a store does.
var policy = remote.Policy{StallTimeout: 30 * time.Second}

const maxAnswerBytes = 256 << 20

func newClient(base *url.URL, opts *Options) (*client, error) {
	c := &client{http: new(*cmp.Or(opts.Client, http.DefaultClient)), token: &oauth2.Token{AccessToken: strings.TrimSpace(opts.Token)}}
	c.http.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		const maxRedirects = 10 // as in net/http
		if !isSameOrigin(next.URL, via[0].URL) || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
	switch {
	case opts.ClientID == "" && opts.ClientSecret == "":
		return c, nil
	case opts.Token != "":
		return nil, errors.New("a catalog takes a token or client credentials, but not both")
	}
	tokenURL, err := parseURL(cmp.Or(opts.TokenURL, base.JoinPath("v1", "oauth", "tokens").String()))
	if err != nil {
		return nil, fmt.Errorf("the token URL %w", err)
	}
	c.oauth = &clientcredentials.Config{
		ClientID: opts.ClientID, ClientSecret: opts.ClientSecret, TokenURL: tokenURL.String(),
		Scopes: []string{cmp.Or(opts.Scope, "catalog")}, AuthStyle: oauth2.AuthStyleInParams,
	}
	return c, nil
}

// parseURL does not quote a URL that it refuses, since that may hold a secret.
func parseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("must be like https://host/path, with no password and no query")
	}
	return u, nil
}

func isSameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// get decodes the JSON at a URL of the catalog.
func (c *client) get(ctx context.Context, at *url.URL, into any) error {
	var body []byte
	err := policy.Do(ctx, func(ctx context.Context, progress func()) (err error) {
		body, err = c.attempt(ctx, at, progress)
		return err
	})
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil { // which may quote a secret
		return errs.Corrupt("the answer is not the JSON of an Iceberg REST catalog")
	}
	return nil
}

func (c *client) attempt(ctx context.Context, at *url.URL, progress func()) ([]byte, error) {
	token, err := c.currentToken(ctx)
	if err != nil {
		return nil, fmt.Errorf("asking %s for a token: %w", c.oauth.TokenURL, err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, remote.Unanswered(err)
	}
	body, err := remote.ReadDocument(response, maxAnswerBytes, progress)
	if response.StatusCode != http.StatusOK {
		return nil, refusalOf(response, body, token)
	}
	return body, err
}

// refusalOf adds the catalog's own words, which name what is missing.
func refusalOf(response *http.Response, body []byte, token string) error {
	refusal := remote.NewRefusal(response)
	if response.Header.Get("Location") != "" {
		return fmt.Errorf("%w: a redirect to another server is not followed, since the credentials are not meant for it", refusal)
	}
	var answer struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &answer) != nil || answer.Error.Message == "" || token != "" && strings.Contains(answer.Error.Message, token) {
		return refusal
	}
	return fmt.Errorf("%w: %.300q", refusal, answer.Error.Message)
}

// currentToken exchanges the client credentials, if there are any, whenever the token is about to expire.
func (c *client) currentToken(ctx context.Context) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.oauth == nil || c.token.Valid() {
		return c.token.AccessToken, nil
	}
	token, err := c.oauth.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its text may repeat the secret
		if refused.ErrorCode == "invalid_client" || refused.ErrorCode == "unauthorized_client" || refused.ErrorCode == "invalid_scope" {
			return "", fmt.Errorf("%w: %s", fs.ErrPermission, refused.ErrorCode)
		}
		return "", refusalOf(refused.Response, nil, "")
	} else if err != nil {
		return "", remote.Unanswered(err)
	}
	c.token = token
	return token.AccessToken, nil
}
