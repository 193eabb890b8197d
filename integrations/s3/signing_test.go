package s3_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

// operations has one call for each kind of request, on the objects of startShops.
var operations = map[string]func(*testing.T, *s3.FS) error{
	"HEAD": func(t *testing.T, files *s3.FS) error {
		_, err := files.Stat(t.Context(), "s3://b/t2/other.parquet")
		return err
	},
	"list": func(t *testing.T, files *s3.FS) error {
		_, err := files.List(t.Context(), "s3://b/t")
		return err
	},
	"GET": func(t *testing.T, files *s3.FS) error {
		_, _, err := must(files.Open(t.Context(), "s3://b/t2/other.parquet", "")).ReadTail(t.Context(), make([]byte, 4))
		return err
	},
}

func wantOperationsToWork(t *testing.T, opts s3.Options) {
	t.Helper()
	opts.Attempts = 1
	for name, operation := range operations {
		if err := operation(t, must(s3.New(t.Context(), opts))); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestExpiredCredentialsAreLoadedAgain(t *testing.T) {
	server, _ := startShops(t)
	profile := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", profile)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	var valid atomic.Int64
	rotate := func() {
		text := fmt.Appendf(nil, "[default]\naws_access_key_id=a\naws_secret_access_key=b\naws_session_token=%d\n", valid.Add(1))
		if err := os.WriteFile(profile, text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Header.Get("X-Amz-Security-Token") == fmt.Sprint(valid.Load()) {
			serve(w, r)
		} else {
			testserver.Refuse(w, r, http.StatusBadRequest, "ExpiredToken")
		}
	})
	rotate()
	files := must(s3.New(t.Context(), s3.Options{Attempts: 1}))
	for name, operation := range operations {
		rotate()
		if err := operation(t, files); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		valid.Add(1)
		if err := operation(t, files); !errors.Is(err, fs.ErrPermission) || !strings.Contains(err.Error(), "ExpiredToken") {
			t.Errorf("%s with no new token gave %v", name, err)
		}
	}
}

func TestASkewedClockIsCorrected(t *testing.T) {
	server, _ := startShops(t)
	for _, skew := range []time.Duration{time.Hour, -time.Hour} {
		server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			now := time.Now().Add(skew).UTC()
			w.Header().Set("Date", now.Format(http.TimeFormat))
			if now.Sub(must(time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date")))).Abs() > 15*time.Minute {
				testserver.Refuse(w, r, http.StatusForbidden, "RequestTimeTooSkewed")
			} else {
				serve(w, r)
			}
		})
		wantOperationsToWork(t, s3.Options{})
	}
}

func TestAcceptEncodingIsSentButNotSigned(t *testing.T) {
	server, _ := startShops(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		signature := r.Header.Get("Authorization")
		if signature == "" || strings.Contains(signature, "accept-encoding") || r.Header.Get("Accept-Encoding") != "identity" {
			t.Errorf("got %v", r.Header)
		}
		serve(w, r)
	})
	wantOperationsToWork(t, s3.Options{})
}

func usersClient(t *testing.T) *awss3.Client {
	return awss3.NewFromConfig(must(config.LoadDefaultConfig(t.Context(), config.WithRegion("r"))), func(o *awss3.Options) { o.UsePathStyle = true })
}

func TestAnonymousRequestsAreNotSigned(t *testing.T) {
	server, _ := startShops(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("got %v", r.Header)
		}
		serve(w, r)
	})
	wantOperationsToWork(t, s3.Options{Anonymous: true, Client: usersClient(t)})
	wantOperationsToWork(t, s3.Options{Anonymous: true})
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	wantOperationsToWork(t, s3.Options{Anonymous: true})
}

func TestTheSDKWritesNothingToStandardError(t *testing.T) {
	server, _ := startShops(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		w.Header().Set("Date", "no date") // which the SDK warns of
		serve(w, r)
	})
	captured, original := must(os.Create(filepath.Join(t.TempDir(), "stderr"))), os.Stderr
	defer captured.Close()
	os.Stderr = captured
	defer func() { os.Stderr = original }()
	wantOperationsToWork(t, s3.Options{})
	wantOperationsToWork(t, s3.Options{Client: usersClient(t)})
	if text := must(os.ReadFile(captured.Name())); len(text) > 0 {
		t.Errorf("got %s", text)
	}
}
