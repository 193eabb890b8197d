package azure

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

// The tests that all stores share are in package objectstore, where Azurite also checks the signatures.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) *testserver.Server {
	server := testserver.Start(t)
	testserver.UseAsAzure(t, server.URL)
	server.Put("/c/t/f", []byte("data"))
	return server
}

func stat(t *testing.T, opts Options, path string) error {
	opts.Attempts = 1
	files, err := New(t.Context(), opts)
	if err == nil {
		_, err = files.Stat(t.Context(), path)
	}
	return err
}

func wantError(t *testing.T, err, kind error, part string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got the error %v, want %v with %q and no secret", err, kind, part)
	}
}

// numberedTokens gives the tokens hush-1, hush-2 and so on.
type numberedTokens struct{ atomic.Int64 }

func (n *numberedTokens) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: fmt.Sprint("hush-", n.Add(1)), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// A recorder notes a request's URL and kind of authorization, and answers it without a connection.
type recorder struct{ sent string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	kind, _, _ := strings.Cut(request.Header.Get("Authorization"), ":")
	r.sent = strings.TrimSpace(request.URL.String() + " " + kind)
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Etag": {`"1"`}}, ContentLength: 1, Body: http.NoBody}, nil
}

func TestWhereRequestsAndCredentialsGo(t *testing.T) {
	const (
		mine, theirs = "abfss://c@me.dfs.core.windows.net/f", "abfss://c@them.dfs.core.windows.net/f"
		myURL        = "https://me.blob.core.windows.net/c/f"
		withSAS      = "BlobEndpoint=https://me.blob.core.windows.net/;SharedAccessSignature=?sv=1&sig=a+b%3D"
	)
	for _, c := range []struct{ settings, path, want string }{ // settings is a connection string, or variables without AZURE_STORAGE_
		{"AccountName=me;AccountKey=a2V5;", "az://c/f", myURL + " SharedKey me"},
		{"AccountName=me;AccountKey=a2V5", "wasb://c@ME.blob.core.windows.net/f", myURL + " SharedKey me"},
		{"AccountName=me;AccountKey=a2V5", theirs, "https://them.blob.core.windows.net/c/f Bearer hush-1"},
		{"AccountName=me;EndpointSuffix=stack.test", "abfs://c@me.dfs.stack.test/f", "https://me.blob.stack.test/c/f Bearer hush-1"},
		{withSAS, mine, myURL + "?sig=a%2Bb%3D&sv=1"},
		{withSAS, theirs, "https://them.blob.core.windows.net/c/f Bearer hush-1"},
		{"UseDevelopmentStorage=true", "az://c/f", "http://127.0.0.1:10000/devstoreaccount1/c/f SharedKey devstoreaccount1"},
		{"BlobEndpoint=https://own.test;SharedAccessSignature=sig=s", "wasbs://c@own.test/f", "https://own.test/c/f?sig=s"},
		{"BlobEndpoint=https://own.test;SharedAccessSignature=sig=s", mine, myURL + " Bearer hush-1"},
		{"BlobEndpoint=https://me.dfs.core.windows.net", "az://c/f", myURL + " Bearer hush-1"},
		{"AccountName=me", "abfss://c@x.z12.dfs.storage.azure.net/f", "https://x.z12.blob.storage.azure.net/c/f Bearer hush-1"},
		{"$ACCOUNT_NAME=me ACCOUNT_KEY=a2V5", "az://c/f", myURL + " SharedKey me"},
		{"$KEY=a2V5", mine, myURL + " SharedKey me"},
		{"$ACCOUNT=me SAS_TOKEN=sig=s", "abfs://c/f", myURL + "?sig=s"},
		{"$ACCOUNT=them CONNECTION_STRING=AccountName=me;AccountKey=a2V5", "az://c/f", myURL + " SharedKey me"},

		{withSAS, "abfss://c@me.dfs.core.windows.net.other.test/f", "no storage account of Azure's"},
		{withSAS, "abfss://c@me.web.core.windows.net/f", "no storage account of Azure's"},
		{withSAS, "abfss://c@other.test#.dfs.core.windows.net/f", "an Azure path is like"},
		{withSAS, "az://c:hush@me.dfs.core.windows.net/f", "an Azure path is like"},
		{"$KEY=a2V5", "az://c/f", "names no account"},
		{"AccountName=me;AccountKey=hush!", mine, "not in base64"},
		{"AccountName=me;SharedAccessSignature=hush", mine, "SAS token is malformed"},
		{"AccountName=hush/x", mine, "only letters and digits"},
		{"AccountKey=hush", mine, "needs an AccountName"},
		{"hush", mine, "a connection string is like"},
		{"BlobEndpoint=https://own.test?sig=hush", mine, "no query"},
	} {
		testserver.UseAsAzure(t, "")
		t.Setenv("AZURE_STORAGE_ACCOUNT", "")
		t.Setenv("AZURE_STORAGE_KEY", "")
		var requests recorder
		opts := Options{Client: &http.Client{Transport: &requests}}
		if variables, ok := strings.CutPrefix(c.settings, "$"); ok {
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv("AZURE_STORAGE_"+name, value)
			}
		} else {
			opts.ConnectionString, opts.Credential = c.settings, new(numberedTokens)
		}
		err := stat(t, opts, c.path)
		if !strings.HasPrefix(c.want, "http") && requests.sent == "" {
			wantError(t, err, nil, c.want)
		} else if requests.sent != c.want || err != nil {
			t.Errorf("%s with %s sent %q and gave %v, want %q", c.path, c.settings, requests.sent, err, c.want)
		}
	}
}

func TestRefusedTokensAreRenewedOnce(t *testing.T) {
	server := start(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		switch bearer, signature := r.Header.Get("Authorization"), r.FormValue("sig"); {
		case bearer == "Bearer hush-2" || signature == "hush-2":
			serve(w, r)
		case bearer != "":
			testserver.RefuseAsAzure(w, r, http.StatusUnauthorized, "InvalidAuthenticationInfo")
		case signature != "":
			testserver.RefuseAsAzure(w, r, http.StatusForbidden, "AuthenticationFailed")
		default:
			testserver.RefuseAsAzure(w, r, http.StatusConflict, "PublicAccessNotPermitted")
		}
	})
	var tokens numberedTokens
	sas := func(context.Context) (string, time.Time, error) {
		return fmt.Sprint("sig=hush-", tokens.Add(1)), time.Time{}, nil
	}
	for code, opts := range map[string]Options{"InvalidAuthenticationInfo": {Credential: &tokens}, "AuthenticationFailed": {Endpoint: server.URL, SAS: sas}} {
		tokens.Store(0)
		if err := stat(t, opts, "az://c/t"); err != nil || tokens.Load() != 2 {
			t.Errorf("got %v after %d tokens", err, tokens.Load())
		}
		wantError(t, stat(t, opts, "az://c/t"), fs.ErrPermission, code)
	}
	wantError(t, stat(t, Options{Anonymous: true}, "az://c/t"), fs.ErrPermission, "PublicAccessNotPermitted")
}

func TestTheChainIsUsedWithoutAKey(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell script")
	}
	server := start(t)
	t.Setenv("AZURE_STORAGE_KEY", "")
	wantError(t, stat(t, Options{}, "az://c/t/f"), nil, "no Azure credentials")

	programs := t.TempDir()
	script := "#!/bin/sh\necho '{\"accessToken\": \"hush\", \"expires_on\": 4102444800}'\n"
	must(0, os.WriteFile(filepath.Join(programs, "az"), []byte(script), 0o700))
	t.Setenv("PATH", programs)
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "AzureCLICredential")
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if got := r.Header.Get("Authorization"); got != "Bearer hush" {
			t.Errorf("sent %q", got)
		}
		serve(w, r)
	})
	must(0, stat(t, Options{}, "az://c/t/f"))
}

type refusedCredential struct{}

func (refusedCredential) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	body := io.NopCloser(strings.NewReader(`{"error_description": "AADSTS7000215: the secret hush is invalid"}`))
	return azcore.AccessToken{}, &azidentity.AuthenticationFailedError{RawResponse: &http.Response{StatusCode: http.StatusUnauthorized, Body: body}}
}

func TestARefusedSignInIsNotQuoted(t *testing.T) {
	start(t)
	wantError(t, stat(t, Options{Credential: refusedCredential{}}, "az://c/t/f"), fs.ErrPermission, "401 AADSTS7000215")
}

func TestAWrongClockIsCorrected(t *testing.T) {
	server := start(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		now := time.Now().Add(3 * time.Hour)
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		if now.Sub(must(http.ParseTime(r.Header.Get("X-Ms-Date")))).Abs() > 15*time.Minute {
			testserver.RefuseAsAzure(w, r, http.StatusForbidden, "AuthenticationFailed")
		} else {
			serve(w, r)
		}
	})
	must(0, stat(t, Options{}, "az://c/t/f"))
}

func TestFoldersAndEscapedNames(t *testing.T) {
	server := start(t)
	server.PutFolder("/c/t")
	server.PutFolder("/c/t/empty")
	server.PutFolder("/c/t/full")
	for _, name := range []string{"full/f", "a+\uffff", "b \uffff/f", "c+%41&"} {
		server.Put("/c/t/"+name, []byte("data"))
	}
	files := must(New(t.Context(), Options{}))
	var got []string
	for _, e := range must(files.List(t.Context(), "az://c/t")) {
		if stated := must(files.Stat(t.Context(), "az://c/t/"+e.Name)); stated != e {
			t.Errorf("listed %+v, but Stat gives %+v", e, stated)
		}
		got = append(got, fmt.Sprint(e.Name, " ", e.IsDir))
	}
	slices.Sort(got)
	if want := []string{"a+\uffff false", "b \uffff true", "c+%41& false", "empty true", "f false", "full true"}; !slices.Equal(got, want) {
		t.Errorf("listed %q, want %q", got, want)
	}
	if entries, err := files.List(t.Context(), "az://c/t/empty"); len(entries) > 0 || err != nil {
		t.Errorf("an empty folder gave %v and %v", entries, err)
	}
	if got := files.URI("az://c/a b"); got != "az://c@account.blob.core.windows.net/a%20b" {
		t.Errorf("the URI is %s", got)
	}
}

func TestATailTakesNoSuffixRange(t *testing.T) {
	server := start(t)
	server.Put("/c/large", make([]byte, 1000))
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
			t.Error("Azure would answer that with the whole blob")
		}
		serve(w, r)
	})
	for path, want := range map[string]int{"az://c/t/f": 1, "az://c/large": 2} {
		before := server.Requests()
		_, _, err := must(must(New(t.Context(), Options{})).Open(t.Context(), path, "")).ReadTail(t.Context(), make([]byte, 100))
		if got := server.Requests() - before; got != want || err != nil {
			t.Errorf("%s took %d requests and gave %v, want %d", path, got, err, want)
		}
	}
}

func TestAnotherDocumentIsNoEmptyListing(t *testing.T) {
	server := start(t)
	for _, text := range []string{"", "<html></html>", "<EnumerationResults><Blobs></Blobs>"} {
		server.SetFault(func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { fmt.Fprint(w, text) })
		wantError(t, stat(t, Options{}, "az://c"), nil, "not from Azure")
	}
}

func FuzzAzureListing(f *testing.F) {
	f.Add([]byte(`<EnumerationResults><Blobs><Blob><Name Encoded="true">%41</Name><Properties><Content-Length>1</Content-Length></Properties>
		<Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob><BlobPrefix><Name>b/</Name></BlobPrefix></Blobs><NextMarker/></EnumerationResults>`))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, _ := parseListing(body)
		for _, e := range page.Entries {
			if e.Size < 0 || e.IsDir && e.Size > 0 {
				t.Errorf("listed %+v", e)
			}
		}
	})
}

// FuzzAzurePath makes no request.
func FuzzAzurePath(f *testing.F) {
	f.Add("AccountName=me;SharedAccessSignature=sig=s", "abfss://c@them.dfs.core.windows.net/f")
	f.Fuzz(func(t *testing.T, connectionString, path string) {
		files, err := New(t.Context(), Options{ConnectionString: connectionString})
		if err != nil {
			return
		}
		bucket, _, err := files.locate(path)
		if err != nil || files.settings.endpoint != "" && strings.HasPrefix(bucket.(container).url, files.settings.endpoint+"/") {
			return
		}
		host, _, _ := strings.Cut(strings.TrimPrefix(bucket.(container).url, "https://"), "/")
		if !slices.ContainsFunc(append([]string{files.settings.suffix}, azureSuffixes...), func(s string) bool { return strings.HasSuffix(host, ".blob."+s) }) {
			t.Errorf("%s would be read from %s", path, bucket.(container).url)
		}
	})
}
