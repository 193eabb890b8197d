package tool

import (
	"encoding/json"
	"strings"
	"testing"
)

// FuzzKeys checks that whatever is accepted is JSON, with those very names.
func FuzzKeys(f *testing.F) {
	key := strings.Repeat("A", 22) + "=="
	for _, text := range []string{`{}`, "{}\v", `{"a": "` + key + `", "": "` + key + `"}`, "\xff\xfe{\x00}\x00"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		keys, err := parseKeys(text)
		if err != nil {
			return
		}
		var want map[string]string
		if err := json.Unmarshal(text, &want); err != nil || len(want) != len(keys) {
			t.Fatalf("got %d keys, want %d: %v", len(keys), len(want), err)
		}
		for name := range want {
			if len(keys[name]) < 16 {
				t.Fatalf("%q has %d bytes", name, len(keys[name]))
			}
		}
	})
}
