package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func TestExamplesRun(t *testing.T) {
	file, folder := &fstest.MapFile{Data: []byte(readText(t, orders))}, t.TempDir()
	if err := os.CopyFS(folder, fstest.MapFS{"orders.parquet": file, "sales/year=2024/a.parquet": file}); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(folder+"/events", os.DirFS("../../testdata/delta/events")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(folder)
	plain, word := regexp.MustCompile(`(?m)^  parqvec ((?:"[^"]*"|[^"|>\n])*)`), regexp.MustCompile(`"[^"]*"|\S+`)
	for name := range helps {
		help := succeed(t, strings.Fields(strings.TrimPrefix(name+" --help", "parqvec"))...)
		wantNarrow(t, help)
		_, examples, found := strings.Cut(help, "Examples:")
		if !found {
			t.Errorf("%s has no examples", name)
		}
		for _, example := range plain.FindAllStringSubmatch(examples, -1) {
			args := word.FindAllString(example[1], -1)
			for i := range args {
				args[i] = strings.Trim(args[i], `"`)
			}
			if name == "bench" {
				args = append(args, "--seconds=0")
			}
			succeed(t, args...)
		}
	}
}

func TestVersion(t *testing.T) {
	wantAll(t, succeed(t, "--version"), "parqvec version ", " kernels\n")
}

func TestSuggestions(t *testing.T) {
	wantAll(t, parqvec("shwo", orders).stderr, `did you mean "show"?`)
	for _, paths := range [][]string{{orders}, {orders, orders}} {
		wantAll(t, fail(t, append([]string{"cat", "--columns=prise"}, paths...)...).stderr, `did you mean "price"?`)
		wantAll(t, fail(t, append([]string{"count", "--where=address.citty = 'a'"}, paths...)...).stderr, `did you mean "city"?`)
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		wantAll(t, succeed(t, "completion", shell), "__complete")
	}
	for want, args := range map[string][]string{
		"id,customer\n:":       {"cat", orders, "--columns", "id,c"},
		"text\nspark\njson\n:": {"schema", "--format", ""},
		":":                    {"cat", "missing.parquet", "--columns", ""},
	} {
		if got := parqvec(append([]string{"__complete"}, args...)...).stdout; !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %q", args, got)
		}
	}
}

func setStdin(t *testing.T, file *os.File) {
	stdin := os.Stdin
	t.Cleanup(func() { os.Stdin = stdin; file.Close() })
	os.Stdin = file
}

func pipeIn(t *testing.T, text string) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	setStdin(t, r)
	go func() {
		_, _ = io.WriteString(w, text) // the command may stop reading
		w.Close()
	}()
}

func TestStandardInput(t *testing.T) {
	whole, scratch := readText(t, orders), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	for _, command := range [][]string{{"cat"}, {"count", "--columns=id"}, {"show"}, {"schema"}, {"meta"}, {"meta", "--raw"}} {
		want := succeed(t, append(command, orders)...)
		pipeIn(t, whole)
		piped := succeed(t, append(command, "-")...)
		file, err := os.Open(orders)
		if err != nil {
			t.Fatal(err)
		}
		setStdin(t, file)
		if redirected := succeed(t, append(command, "-")...); piped != want || redirected != want {
			t.Errorf("%q: got %q and %q", command, piped, redirected)
		}
	}
	for command, want := range map[string]string{"verify": "standard input: ok", "explain --analyze": "output rows: 12", "bench --seconds=0.01": "rows         12"} {
		pipeIn(t, whole)
		wantAll(t, succeed(t, append(strings.Fields(command), "-")...), want)
	}
	for text, cause := range map[string]string{"": "empty", "id,name\n": `starts with "id,n"`, whole[:500]: "truncated"} {
		pipeIn(t, text)
		wantAll(t, fail(t, "cat", "-").stderr, "standard input: ", cause)
	}
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestClosedPipeIsQuiet(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	r.Close()
	for _, command := range commands {
		var stderr strings.Builder
		if status := run(append(command, orders), w, &stderr); status != exitClosedPipe || stderr.Len() > 0 {
			t.Errorf("%q: status %d, %s", command, status, &stderr)
		}
	}
}

func onTerminal(args ...string) (string, error) {
	var screen strings.Builder
	root := rootCommand(&output{w: &screen, isTerminal: true}, &screen)
	root.SetArgs(args)
	err := root.Execute()
	return screen.String(), err
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	const controls = "\x1b[2J\r\a\x7f\u009b\u202e\u2028"
	text := vector.Field{Name: "a" + controls, Type: vector.Type{Kind: vector.KindString}}
	schema := &vector.Schema{Fields: []vector.Field{text, {Name: "b", Type: vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{text}}}}}
	path := tempFile(t, testfile.Write(schema, [][]any{{controls, map[string]any{text.Name: controls}}}, testfile.Options{
		Default: testfile.ColumnOptions{Statistics: true}, CreatedBy: controls, Metadata: map[string]string{controls: controls},
	}))
	for _, command := range []string{
		"cat", "cat --format=csv", "show", "schema", "schema --format=spark", "schema --json", "meta", "meta --json", "meta --raw", "explain",
	} {
		screen, err := onTerminal(append(strings.Fields(command), path)...)
		if err != nil || !strings.Contains(screen, "[2J") || strings.ContainsFunc(strings.ReplaceAll(screen, "\n", ""), jsonform.IsControl) {
			t.Errorf("%s: got %q, %v", command, screen, err)
		}
	}
	for _, format := range []string{"arrow", "unsaferow"} {
		if screen, err := onTerminal("cat", "--format", format, path); screen != "" || err == nil || !strings.Contains(err.Error(), "binary") {
			t.Errorf("%s: got %q, %v", format, screen, err)
		}
	}
}
