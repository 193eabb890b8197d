package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	testdata = "../../testdata"
	orders   = testdata + "/orders.parquet"
)

// commands has each way to print something about a file.
var commands = [][]string{
	{"cat"}, {"cat", "--format=csv"}, {"cat", "--format=arrow"}, {"show"}, {"explain"}, {"schema", "--json"}, {"meta", "--json"},
	{"count"}, {"schema"}, {"meta"}, {"meta", "--raw"}, {"bench", "--seconds=0"}, {"bench", "--seconds=0", "--json"},
}

type result struct {
	status         int
	stdout, stderr string
}

func parqvec(args ...string) result {
	var stdout, stderr strings.Builder
	status := run(args, &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	r := parqvec(args...)
	if r.status != 0 || r.stderr != "" {
		t.Fatalf("%q: status %d, %s", args, r.status, r.stderr)
	}
	return r.stdout
}

func fail(t *testing.T, args ...string) result {
	t.Helper()
	r := parqvec(args...)
	if r.status != 1 || len(linesOf(r.stderr)) != 1 {
		t.Fatalf("%q: got status %d and %q, want 1 and one line", args, r.status, r.stderr)
	}
	return r
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func tempFile(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.parquet")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWrongUsage(t *testing.T) {
	for _, args := range [][]string{
		{}, {""}, {"dog", orders}, {"cat"}, {"schema"}, {"cat", orders, "--limit"},
		{"cat", "--nonsense", orders}, {"verify"}, {"meta", "--limit=1", orders},
		{"cat", "--format=xml", orders}, {"bench", "--output=xml", orders},
		{"cat", "--limit=-1", orders}, {"count", "--offset=-1", orders}, {"bench", "--threads=-1", orders},
		{"cat", "-", orders}, {"meta", "--raw", "--json", orders}, {"completion"}, {"completion", "cmd"},
		{"cat", "--limit=1.5", orders}, {"cat", "--offset=9223372036854775808", orders},
		{"cat", "--max=5", orders}, {"cat", "--max=Rows=5", orders}, {"cat", "--max=Columns=-1", orders}, {"meta", "--max=SchemaDepth=1m", orders},
		{"bench", "--seconds=-1", orders}, {"bench", "--seconds=NaN", orders}, {"bench", "--seconds=Inf", orders},
	} {
		if r := parqvec(args...); r.status != 2 || r.stdout != "" || !strings.Contains(r.stderr, "--help") {
			t.Errorf("%q: got %+v, want status 2 and a hint on standard error", args, r)
		}
	}
}

func TestHelpFitsATerminal(t *testing.T) {
	for _, command := range append(commands, nil) {
		help := succeed(t, append(command, "--help")...)
		wantAll(t, help, "Usage:")
		wantNarrow(t, help)
	}
}

func TestBadFiles(t *testing.T) {
	whole := readText(t, orders)
	for _, path := range []string{
		filepath.Join(t.TempDir(), "missing.parquet"),
		t.TempDir(),
		tempFile(t, nil),
		tempFile(t, []byte("id,name\n1,not Parquet\n")),
		tempFile(t, []byte(whole[:len(whole)/2])),
	} {
		for _, command := range commands {
			r := fail(t, append(command, path)...)
			if r.stdout != "" || !strings.Contains(r.stderr, path) {
				t.Errorf("%q: got %+v, want only an error that names the file", command, r)
			}
		}
	}
}

func TestErrorsHoldNoControlCharacter(t *testing.T) {
	wantAll(t, fail(t, "cat", "no\nsuch\x1b[2J").stderr, `no\nsuch\x1b[2J`)
}

func TestFailedWrite(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	for _, command := range append(commands, []string{"--help"}, []string{"--version"}) {
		var stderr strings.Builder
		if status := run(append(command, orders), closed, &stderr); status != 1 {
			t.Errorf("%q: status %d", command, status)
		}
		wantAll(t, stderr.String(), io.ErrClosedPipe.Error())
	}
}

func TestUnknownKernelSet(t *testing.T) {
	t.Setenv("PARQVEC_KERNELS", "sse9")
	wantAll(t, fail(t, "count", orders).stderr, "PARQVEC_KERNELS", "sse9")
}

func TestANamedEmptyFileIsNotDroppedInSilence(t *testing.T) {
	empty := tempFile(t, nil)
	wantAll(t, parqvec("count", testdata+"/orders.parquet", empty).stderr, empty, "is empty")
}
