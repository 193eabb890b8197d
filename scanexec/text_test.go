package scanexec_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/parqvec/parqvec/scanexec"
)

// TestTextAsPeopleSaveIt has several batches of lines, whose ends and characters straddle the reads.
func TestTextAsPeopleSaveIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	lines := []string{strings.Repeat("é", 1<<20), "\ufeffnot at the start"}
	for range 9000 {
		lines = append(lines, strings.Repeat("a😀", rng.IntN(4)))
	}
	lines = append(lines, "last")
	var want [][]any
	for range 3 {
		for _, line := range lines {
			want = append(want, []any{line})
		}
	}
	for name, save := range map[string]func(string) (string, error){
		"UTF-8":            unicode.UTF8.NewEncoder().String,
		"UTF-8 with a BOM": unicode.UTF8BOM.NewEncoder().String,
		"UTF-16LE":         unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
		"UTF-16BE":         unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String,
	} {
		t.Run(name, func(t *testing.T) {
			s := scanexec.NewSession()
			must(0, s.Set("spark.sql.files.maxPartitionBytes", "64k"))
			wantRows(t, load(t, s, fstest.MapFS{
				"t/a": {Data: []byte(must(save(strings.Join(lines, "\n"))))},
				"t/b": {Data: []byte(must(save(strings.Join(lines, "\r\n") + "\r\n")))},
				"t/c": {Data: []byte(must(save(strings.Join(lines, "\r") + "\r")))},
				"t/d": {Data: []byte(must(save("")))},
			}, scanexec.LoadOptions{Format: "text"}), want)
		})
	}
}
