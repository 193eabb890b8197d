package testserver

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// AzureAccount is the account that UseAsAzure sets. Its key is SecretKey.
const AzureAccount = "account"

// UseAsAzure points Azure's settings at an endpoint, with an account key. It leaves only the first step
// of the credential chain, with nothing to find there, so that no metadata server is asked.
func UseAsAzure(tb testing.TB, endpoint string) {
	clearEnvironment(tb, "AZURE_")
	tb.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
	tb.Setenv("AZURE_STORAGE_SERVICE_ENDPOINT", endpoint)
	tb.Setenv("AZURE_STORAGE_ACCOUNT", AzureAccount)
	tb.Setenv("AZURE_STORAGE_KEY", base64.StdEncoding.EncodeToString([]byte(SecretKey)))
}

// PutFolder adds the empty blob by which Azure marks a directory.
func (s *Server) PutFolder(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[path] = object{etag: `"folder"`, isFolder: true}
}

// RefuseAsAzure answers with an error in Azure's form. As Azure's do, it repeats the request's signature.
func RefuseAsAzure(w http.ResponseWriter, r *http.Request, status int, code string) {
	w.Header().Set("X-Ms-Error-Code", code)
	Refuse(w, r, status, code)
}

func (s *Server) serveAzure(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Get("comp") == "list" {
		s.listAzure(w, r.URL.Path+"/", query)
		return
	}
	o, ok := s.get(r.URL.Path)
	if !ok {
		RefuseAsAzure(w, r, http.StatusNotFound, "BlobNotFound")
		return
	}
	if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
		r.Header.Del("Range")
	}
	if o.isFolder {
		w.Header().Set("x-ms-meta-hdi_isfolder", "true")
	}
	w.Header().Set("ETag", o.etag)
	http.ServeContent(w, r, "", o.modified, bytes.NewReader(o.data))
}

func (s *Server) listAzure(w http.ResponseWriter, container string, query url.Values) {
	entries, next := s.sparsePage(container, query.Get("prefix"), query.Get("marker"))
	fmt.Fprint(w, "\ufeff"+`<?xml version="1.0" encoding="utf-8"?><EnumerationResults><Blobs>`)
	for _, e := range entries {
		name, metadata := "<Name>"+html.EscapeString(e.key)+"</Name>", ""
		if strings.Contains(e.key, "\uffff") {
			name = `<Name Encoded="true">` + url.QueryEscape(e.key) + "</Name>"
		}
		if e.isFolder && query.Get("include") == "metadata" {
			metadata = "<Hdi_isfolder>true</Hdi_isfolder>"
		}
		if e.isPrefix {
			fmt.Fprintf(w, "<BlobPrefix>%s</BlobPrefix>", name)
			continue
		}
		fmt.Fprintf(w, "<Blob>%s<Properties><Last-Modified>%s</Last-Modified><Etag>%s</Etag><Content-Length>%d</Content-Length></Properties><Metadata>%s</Metadata></Blob>",
			name, e.modified.Format(http.TimeFormat), strings.Trim(e.etag, `"`), len(e.data), metadata)
	}
	fmt.Fprintf(w, "</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", next)
}
