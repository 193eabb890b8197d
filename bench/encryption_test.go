package bench

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

var (
	key        = testfile.Key{Secret: "sixteen bytes..."}
	decryption = reader.Decryption{Key: func(context.Context, []byte, []string) ([]byte, error) { return []byte(key.Secret), nil }}
)

// BenchmarkDecryption scans one table as it is, and with all its columns encrypted by each algorithm.
func BenchmarkDecryption(b *testing.B) {
	for _, f := range files {
		if !strings.HasPrefix(f.name, "lineitem") {
			continue
		}
		b.Run("file="+f.name, func(b *testing.B) {
			t := f.draw(f.numRows)
			for _, c := range []struct {
				name       string
				encryption *testfile.Encryption
			}{
				{"none", nil},
				{"GCM", &testfile.Encryption{FooterKey: key}},
				{"CTR", &testfile.Encryption{FooterKey: key, CTR: true}},
			} {
				path := filepath.Join(b.TempDir(), c.name+".parquet")
				t.options.Encryption = c.encryption
				t.write(b, path)
				b.Run("cipher="+c.name, func(b *testing.B) { benchmarkFile(b, path, int64(f.numRows)) })
			}
		})
	}
}
