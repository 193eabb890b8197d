package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

func TestAccessToServers(t *testing.T) {
	const local = "../../testdata/orders.parquet"
	data, err := os.ReadFile(local)
	if err != nil {
		t.Fatal(err)
	}
	headers := filepath.Join(t.TempDir(), "headers")
	if err := os.WriteFile(headers, []byte("authorization: Bearer hush\r\n\nX-Team:a:b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	testserver.UseAsAzure(t, server.URL)
	for _, bucket := range []string{"public", "private", "unlisted"} {
		server.Put("/"+bucket+"/t/f.parquet", data)
	}
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		bucket, sent := strings.Split(r.URL.Path, "/")[1], r.Header.Get("Authorization")
		if bucket == "public" && sent == "" || bucket == "unlisted" && !r.URL.Query().Has("list-type") ||
			sent == "Bearer hush" && strings.Join(r.Header["X-Team"], ",") == "a:b" {
			serve(w, r)
		} else {
			testserver.Refuse(w, r, http.StatusForbidden, "AccessDenied")
		}
	})
	var count bytes.Buffer
	run([]string{"count", local}, &count, &count)
	url := server.URL + "/private/t/f.parquet"
	for _, c := range []struct {
		args   []string
		status int
		text   string
	}{
		{[]string{"count", "--anonymous", "s3://public/t"}, exitOK, count.String()},
		{[]string{"count", "s3://public/t"}, exitError, "AccessDenied"},
		{[]string{"count", "--anonymous", "az://public/t"}, exitOK, count.String()},
		{[]string{"count", "az://public/t"}, exitError, "403"},
		{[]string{"__complete", "cat", "--anonymous", "s3://public/t", "--columns", "c"}, exitOK, "customer\n"},
		{[]string{"__complete", "cat", "--header", "@" + headers, url, "--columns", "c"}, exitOK, "customer\n"},
		{[]string{"count", "--header", "@" + headers, url}, exitOK, count.String()},
		{[]string{"count", "--header", "Authorization: Bearer hush", "--header", "X-Team: a:b", url, url + "?2"}, exitOK, ""},
		{[]string{"count", url}, exitError, "403"},
		{[]string{"count", "--header", "Bearer hush", url}, exitError, "Name: value"},
		{[]string{"count", "--header", "Bearer hush: x", url}, exitError, "header is malformed"},
		{[]string{"count", "--header", "@hush", url}, exitError, "the file of --header"},
		{[]string{"count", "--header", "A: hush", "s3://public/t"}, exitError, "only to http"},
		{[]string{"count", "s3://unlisted/t/f.parquet"}, exitOK, count.String()},
		{[]string{"count", "s3://unlisted/t"}, exitError, "403 AccessDenied"},
		{[]string{"meta", "s3://unlisted/t"}, exitError, "403 AccessDenied"},
		{[]string{"cat", "s3://unlisted/t/*.parquet"}, exitError, "403 AccessDenied"},
	} {
		var out bytes.Buffer
		if status := run(c.args, &out, &out); status != c.status || !strings.Contains(out.String(), c.text) || strings.Contains(out.String(), "hush") {
			t.Errorf("%q ended with %d and printed %s, want %d and %q", c.args, status, &out, c.status, c.text)
		}
	}
}
