package objectstore_test

import (
	"bytes"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/azure"
	"github.com/parqvec/parqvec/integrations/gcs"
	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
)

func TestAgainstFakeGCSServer(t *testing.T) {
	endpoint := os.Getenv("PARQVEC_TEST_GCS")
	if endpoint == "" {
		t.Skip("needs the server that `.ci/integration gcs` starts")
	}
	testserver.UseAsGCS(t, endpoint)
	upload(t, http.MethodPost, endpoint+"/storage/v1/b", []byte(`{"name": "test"}`), nil)
	uploads := endpoint + "/upload/storage/v1/b/test/o?uploadType=media&name="
	put := func(key string, data []byte) { upload(t, http.MethodPost, uploads+url.QueryEscape(key), data, nil) }
	pages := &smallPages{size: "maxResults", token: "pageToken"}
	files := must(gcs.New(t.Context(), gcs.Options{Client: &http.Client{Transport: pages}}))
	store{gcsRoots, files, put}.check(t)
	pages.check(t)

	var compressed bytes.Buffer
	w := gzip.NewWriter(&compressed)
	must(w.Write(fileOf(0, 10)))
	must(0, w.Close())
	upload(t, http.MethodPost, uploads+"gzipped&contentEncoding=gzip", compressed.Bytes(), nil)
	_, err := files.OpenFile(t.Context(), "gs://test/gzipped", reader.OpenOptions{})
	wantError(t, err, reader.ErrUnsupported)
	_, err = files.Stat(t.Context(), "gs://none")
	wantError(t, err, fs.ErrNotExist)
}

func TestAgainstAzurite(t *testing.T) {
	endpoint := os.Getenv("PARQVEC_TEST_AZURE")
	if endpoint == "" {
		t.Skip("needs the server that `.ci/integration azure` starts")
	}
	testserver.UseAsAzure(t, endpoint)
	sas := accountSAS()
	upload(t, http.MethodPut, endpoint+"/test?restype=container&"+sas, nil, nil)
	putWith := func(key string, data []byte, header http.Header) {
		header.Set("X-Ms-Blob-Type", "BlockBlob")
		upload(t, http.MethodPut, endpoint+"/test/"+strings.ReplaceAll(objectstore.Escape(key), "%2F", "/")+"?"+sas, data, header)
	}
	put := func(key string, data []byte) { putWith(key, data, http.Header{}) }
	withKey := must(azure.New(t.Context(), azure.Options{}))
	t.Run("account key", store{azureRoots, withKey, put}.check)

	// A SAS token does not sign the query, so the size of a page can be changed on the way.
	pages := &smallPages{size: "maxresults", token: "marker"}
	opts := azure.Options{ConnectionString: "BlobEndpoint=" + endpoint + ";SharedAccessSignature=" + sas, Client: &http.Client{Transport: pages}}
	t.Run("SAS token", store{azureRoots, must(azure.New(t.Context(), opts)), put}.check)
	pages.check(t)

	putWith("lake/empty", nil, http.Header{"X-Ms-Meta-Hdi_isfolder": {"true"}})
	if entries := must(withKey.List(t.Context(), "az://test/lake")); len(entries) != 1 || !entries[0].IsDir || !must(withKey.Stat(t.Context(), "az://test/lake/empty")).IsDir {
		t.Errorf("a folder's marker is no directory: %+v", entries)
	}
	t.Setenv("AZURE_STORAGE_KEY", "d3Jvbmc=")
	for _, opts := range []azure.Options{{}, {Anonymous: true}} {
		_, err := must(azure.New(t.Context(), opts)).Stat(t.Context(), "az://test/sales")
		wantError(t, err, fs.ErrPermission)
	}
}

// accountSAS may read, write, list and create anything in the blob service.
func accountSAS() string {
	const version = "2019-12-12"
	expiry := time.Now().UTC().Add(time.Hour).Format(time.RFC3339)
	mac := hmac.New(sha256.New, []byte(testserver.SecretKey))
	mac.Write([]byte(strings.Join([]string{testserver.AzureAccount, "rwlc", "b", "sco", "", expiry, "", "", version, ""}, "\n")))
	signature := base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return url.Values{"sv": {version}, "sp": {"rwlc"}, "ss": {"b"}, "srt": {"sco"}, "se": {expiry}, "sig": {signature}}.Encode()
}

func upload(t *testing.T, method, url string, data []byte, header http.Header) {
	request := must(http.NewRequestWithContext(t.Context(), method, url, bytes.NewReader(data)))
	if header != nil {
		request.Header = header
	}
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		panic(errors.New("uploading to " + request.URL.Path + ": " + response.Status))
	}
}

// smallPages asks for listings in pages of 4 entries. Its strings are the names of the parameters.
type smallPages struct {
	size, token   string
	continuations atomic.Int64
}

func (p *smallPages) RoundTrip(r *http.Request) (*http.Response, error) {
	if query := r.URL.Query(); query.Has("delimiter") && query.Get(p.size) != "1" {
		r = r.Clone(r.Context())
		query.Set(p.size, "4")
		r.URL.RawQuery = objectstore.EncodeQuery(query)
		if query.Has(p.token) {
			p.continuations.Add(1)
		}
	}
	return http.DefaultTransport.RoundTrip(r)
}

func (p *smallPages) check(t *testing.T) {
	if n := p.continuations.Load(); n < 4 {
		t.Errorf("only %d listings were continued", n)
	}
}
