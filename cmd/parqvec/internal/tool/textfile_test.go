package tool

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/parqvec/parqvec/reader"
)

func saveText(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "saved")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// savedForms returns the paths of text in each encoding, with each end of line.
func savedForms(t *testing.T, text string) (paths []string) {
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved, err := e.NewEncoder().String(strings.ReplaceAll(text, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			paths = append(paths, saveText(t, saved))
		}
	}
	return paths
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, path := range savedForms(t, "größe: int64 -- in cm\ns string\n") {
		if schema, err := ParseSchema("@" + path); err != nil || schema.String() != "größe: int64\ns: string" {
			t.Errorf("got %v (%v)", schema, err)
		}
	}
	for _, path := range savedForms(t, "# note: old\nAuthorization : Bearer\u00a0a\u200bb \n\nX-Team:a:b") {
		want := http.Header{"Authorization": {"Bearer ab"}, "X-Team": {"a:b"}}
		if got, err := ParseHeaders([]string{"@" + path}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %q (%v)", got, err)
		}
	}
	for _, path := range savedForms(t, "{\n\"clé\": \"MDEyMzQ1Njc4OTAxMjM0NQ==\"\n}\n") {
		if keys, err := ReadKeys(path); err != nil || string(keys["clé"]) != "0123456789012345" {
			t.Errorf("got %q (%v)", keys, err)
		}
	}
}

func TestUnclearHeadersNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"A: b\r\"B: hush\"":  "line 2: the header is malformed: want Name: value",
		"'B: hush'":          "no quotes",
		"“B: hush”":          "no quotes",
		"A: Bearer\nhush":    "line 2",
		"A\x00:\x00 \x00h":   "UTF-8",
		"A: hush caf\xe9 ok": "UTF-8",
	} {
		_, err := ParseHeaders([]string{"@" + saveText(t, text)})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSchemaThatStartsWithAnAt(t *testing.T) {
	if schema, err := ParseSchema("@timestamp: string"); err != nil || schema.Fields[0].Name != "@timestamp" {
		t.Errorf("got %v (%v)", schema, err)
	}
	if _, err := ParseSchema("@missing.txt"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestLimitOnTextFiles(t *testing.T) {
	path := saveText(t, "")
	if err := os.Truncate(path, maxTextBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadKeys(path); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v", err)
	}
}
