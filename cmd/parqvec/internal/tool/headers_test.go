package tool

import (
	"strings"
	"testing"
)

func FuzzParseHeaders(f *testing.F) {
	f.Add("A: b\r\n\nC:d: e")
	f.Add("no colon")
	f.Fuzz(func(t *testing.T, text string) {
		header, _ := ParseHeaders([]string{" " + text}) // the space keeps it from naming a file
		for name, values := range header {
			if strings.Contains(name+strings.Join(values, ""), "\n") {
				t.Errorf("%q gave a header of several lines", text)
			}
		}
	})
}
