package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

func TestURLsReadAsLocalFilesDo(t *testing.T) {
	const local = "../../testdata/orders.parquet"
	data, err := os.ReadFile(local)
	if err != nil {
		t.Fatal(err)
	}
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	testserver.UseAsGCS(t, server.URL)
	testserver.UseAsAzure(t, server.URL)
	server.Put("/b/t/1.parquet", data)
	server.Put("/b/t/2.parquet", data)
	signed := strings.Replace(server.URL, "//", "//user:hush@", 1) + "/b/t/1.parquet?Signature=hush//"
	output := func(wantStatus int, args ...string) string {
		t.Helper()
		var out bytes.Buffer
		if status := run(args, &out, &out); status != wantStatus || strings.Contains(out.String(), "hush") {
			t.Errorf("%q ended with %d, and printed %s", args, status, &out)
		}
		return out.String()
	}
	for _, command := range []string{"cat", "count", "show", "schema"} {
		for _, url := range []string{signed, "s3://b/t/1.parquet", "gs://b/t/1.parquet", "az://b/t/1.parquet"} {
			if got, want := output(exitOK, command, url), output(exitOK, command, local); got != want {
				t.Errorf("%s %s printed %s, want %s", command, url, got, want)
			}
		}
	}
	for _, paths := range [][]string{
		{"s3://b/t"}, {"s3://b/t/*.parquet"}, {signed, signed + "2"}, {"gs://b/t"}, {"gs://b/t/?.parquet"},
		{"abfss://b@account.dfs.core.windows.net/t"}, {"az://b/t/1.parquet", "wasbs://b@account.blob.core.windows.net/t/2.*"},
	} {
		if output(exitOK, append([]string{"cat"}, paths...)...) != strings.Repeat(output(exitOK, "cat", local), 2) {
			t.Errorf("%q do not hold the file's rows twice", paths)
		}
		for _, command := range [][]string{{"meta"}, {"meta", "--raw"}, {"verify"}, {"explain"}} {
			output(exitOK, append(command, paths...)...)
		}
	}
	missing := server.URL + "/b/none?Signature=hush"
	for text, args := range map[string][]string{
		"404":                   {"cat", missing},
		"/b/none: file does":    {"cat", signed, missing},
		"s3://b/none: file":     {"cat", "s3://b/none"},
		"malformed":             {"meta", signed, "http://user:hush/@host/f"},
		"credentials":           {"meta", signed, "s3://key:hush@b/f"},
		"one cloud":             {"cat", "s3://b/t", "gs://b/t"},
		"az://b/t: credentials": {"cat", "az://b/t?sv=1&sig=hush"},
		"gs://b/t: credentials": {"meta", "gs://b/t?X-Goog-Signature=hush"},
		"gs://b/none: file":     {"cat", "gs://b/none"},
		"az://b/none: file":     {"cat", "az://b/none"},
		"all local":             {"cat", local, signed},
	} {
		if got := output(exitError, args...); !strings.Contains(got, text) {
			t.Errorf("%q printed %s, want %q", args, got, text)
		}
	}
}
