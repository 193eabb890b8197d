package gcs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// A credential is what a request says about its sender.
type credential struct{ token, quotaProject string }

// scope is wider than storage, since credentials that impersonate a service account need it to do so.
const scope = "https://www.googleapis.com/auth/cloud-platform"

// defaultCredential runs Google's chain. It starts anew each time, since the chain's token source would return a refused token again.
func defaultCredential(ctx context.Context) (credential, time.Time, error) {
	found, err := google.FindDefaultCredentials(ctx, scope)
	if err != nil {
		return credential{}, time.Time{}, fmt.Errorf("no Google credentials (a public bucket can be read anonymously): %s", withoutResponse(err))
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // credentials from the metadata server have no file
	c, expiry, err := credentialFrom(found.TokenSource)
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		// The library does not wrap its causes, so a failed connection looks like any other error.
		err = remote.Transient(errors.New(withoutResponse(err)))
	}
	c.quotaProject = cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)
	return c, expiry, err
}

func credentialFrom(source oauth2.TokenSource) (credential, time.Time, error) {
	token, err := source.Token()
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok && refused.Response != nil {
		err = tokenRefusal(refused)
	}
	if err != nil {
		return credential{}, time.Time{}, fmt.Errorf("no token for Google Cloud Storage: %w", err)
	}
	return credential{token: token.AccessToken}, token.Expiry, nil
}

var oauthCode = regexp.MustCompile(`"error"\s*:\s*"(\w+)"`)

// tokenRefusal leaves out the server's message, which may repeat a secret.
func tokenRefusal(refused *oauth2.RetrieveError) error {
	refusal := remote.NewRefusal(refused.Response)
	if match := oauthCode.FindSubmatch(refused.Body); match != nil {
		refusal.SetCode(string(match[1]))
	}
	if refusal.Status == http.StatusBadRequest { // OAuth's status for a revoked or expired grant
		return fmt.Errorf("%w: %s", fs.ErrPermission, refusal.Error())
	}
	return refusal
}

var quotedResponse = regexp.MustCompile(`(?s)(status code \d+).*|[\n{<].*`)

// withoutResponse cuts the library's message where it starts to quote a server or a program, which may have printed a token.
func withoutResponse(err error) string { return quotedResponse.ReplaceAllString(err.Error(), "$1") }
