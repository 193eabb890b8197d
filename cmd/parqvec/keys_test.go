package main

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	encrypted = testdata + "/encrypted"
	keysFile  = encrypted + "/keys.json"
	byColumns = encrypted + "/arrowgo_columns.parquet"
	uniform   = encrypted + "/arrowgo_ctr.parquet" // it needs only footerKey
)

var footerKey = base64.StdEncoding.EncodeToString([]byte("the footer's key"))

func withKeys(path string, args ...string) []string {
	if strings.Contains(path, "supplied_prefix") {
		args = append(args, "--aad-prefix", "table.part0")
	}
	return append(args, "--keys", keysFile, path)
}

func TestEncryptedFilesOfOtherWriters(t *testing.T) {
	rows := readText(t, encrypted+"/rows.jsonl.gz")
	for _, path := range glob(t, encrypted, "*.parquet") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			compareRows(t, succeed(t, withKeys(path, "cat")...), rows)
			wantAll(t, succeed(t, withKeys(path, "verify")...), ": ok\n")
			wantAll(t, fail(t, "cat", path).stderr, "is encrypted, and needs the key", "--keys")

			lookup := withKeys(path, "--where", "id = 400")
			compareRows(t, succeed(t, append([]string{"cat"}, lookup...)...), linesOf(rows)[200])
			plan := succeed(t, append([]string{"explain", "--analyze"}, lookup...)...)
			wantAll(t, plan, "skipped by statistics: 1\n", "pages read: 4\n")
			if strings.Contains(plan, "pages skipped by the page index: 0") {
				t.Errorf("no page was skipped:\n%s", plan)
			}
			if strings.Contains(path, "arrowgo") {
				wantAll(t, succeed(t, withKeys(path, "explain", "--analyze", "--where", "id = 401")...), "skipped by Bloom filters: 1\n")
			}
		})
	}
}

func TestEveryCommandTakesKeys(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a.parquet", "b.parquet"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(readText(t, byColumns)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, command := range append(slices.Clone(commands), []string{"meta", "--raw"}, []string{"meta", "--json"}, []string{"verify"}) {
		for _, path := range []string{byColumns, folder} {
			if output := succeed(t, withKeys(path, slices.Clone(command)...)...); output == "" || strings.Contains(output, footerKey) || strings.Contains(output, "the footer's key") {
				t.Errorf("%v prints nothing, or a key: %s", command, output)
			}
			r := fail(t, append(slices.Clone(command), path)...)
			wantAll(t, r.stdout+r.stderr, `is encrypted, and needs the key "footer"`)
		}
	}
	compareRows(t, succeed(t, withKeys(folder, "cat")...), strings.Repeat(readText(t, encrypted+"/rows.jsonl.gz"), 2))
}

func TestSomeOfTheKeys(t *testing.T) {
	keys := tempFile(t, []byte(`{"footer": "`+footerKey+`"}`))
	wantAll(t, succeed(t, "cat", "--keys", keys, "--columns", "id,list", byColumns), `{"id":1198,"list":[5,5]}`)
	wantAll(t, fail(t, "cat", "--keys", keys, byColumns).stderr, `column "price"`, `needs the key "first"`)
	text := succeed(t, "meta", "--keys", keys, byColumns)
	wantAll(t, text, "AES_GCM_V1; the footer is encrypted", `AAD prefix      "table.part0"`, `key         "footer"`, `needs key   "second"`)
	wantNarrow(t, text)
	wantAll(t, succeed(t, "meta", "--json", "--keys", keys, byColumns), `"footer_authentic": true`, `"key_metadata": "first"`, `"locked": true`)
	wantAll(t, succeed(t, "meta", encrypted+"/arrowgo_plaintext_footer.parquet"), "signed, but not checked")
}

func TestKeyFilesAsPeopleSaveThem(t *testing.T) {
	text := "{\r\n\t\"footer\" : \"" + footerKey + "\"\r\n}\r\n"
	for name, saved := range map[string]string{
		"byte order mark": "\ufeff" + text,
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00",
		"no padding":      strings.ReplaceAll(text, "=", ""),
		"pasted":          strings.Replace(text, "==", `==\n `, 1),
		"twice":           strings.Replace(text, "{", `{"footer": "`+footerKey+`",`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			wantAll(t, succeed(t, "count", "--keys", tempFile(t, []byte(saved)), uniform), "600")
		})
	}
}

func TestBadKeyFilesShowNoKey(t *testing.T) {
	other := base64.StdEncoding.EncodeToString([]byte("not the same key"))
	check := func(keys, want string) {
		t.Helper()
		stderr := fail(t, "count", "--keys", keys, uniform).stderr
		wantAll(t, stderr, want)
		if strings.Contains(stderr, footerKey[:8]) || strings.Contains(stderr, other[:8]) {
			t.Errorf("%q shows a key", stderr)
		}
	}
	for text, want := range map[string]string{
		``:                                   "want a JSON object",
		`KEY`:                                "want a JSON object",
		`["KEY"]`:                            "want a JSON object",
		`{"footer": "KEY"`:                   "want a JSON object",
		`{"footer": "KEY"} {}`:               "want a JSON object",
		"{\"footer\": \"KEY\"}\v":            "want a JSON object",
		`{"footer": {"key": "KEY"}}`:         "want a JSON object",
		"{\n\"footer\": KEY}":                "line 2",
		`{"KEY": "footer"}`:                  "key 1 has 4 bytes",
		`{"a": "KEY", "footer": "KEY!"}`:     "key 2 is not in base64",
		`{"footer": "KEY", "footer": "BAD"}`: "key 2 has the same name",
		`{"footer": "BAD"}`:                  `the key "footer" is wrong`,
		`{"Footer": "KEY"}`:                  `needs the key "footer"`,
	} {
		check(tempFile(t, []byte(strings.NewReplacer("KEY", footerKey, "BAD", other).Replace(text))), want)
	}
	check(`{"footer": "`+footerKey+`"}`, "must be in a file")
	check(footerKey, "cannot open the file of keys")
}
