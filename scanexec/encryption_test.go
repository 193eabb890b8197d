package scanexec_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

var secrets = map[string]string{"footer": "secret of 16 b..", "first": "secret, another."}

// encryptedTable has three files of ten row groups. Each has its name as an AAD prefix that is not stored.
func encryptedTable() (files fstest.MapFS, rows [][]any) {
	files = fstest.MapFS{}
	for i := range int64(300) {
		if rows = append(rows, []any{-i, i}); len(rows)%100 > 0 {
			continue
		}
		name, footer := fmt.Sprint(i/100, ".parquet"), testfile.Key{Metadata: "footer", Secret: secrets["footer"]}
		e := &testfile.Encryption{
			FooterKey: footer, Columns: map[string]testfile.Key{"hidden": {Metadata: "first", Secret: secrets["first"]}, "id": footer},
			AADPrefix: name, OmitAADPrefix: true, PlaintextFooter: i/100 == 1,
		}
		schema := schemaOf(field("hidden", int64Type), field("id", int64Type))
		files["t/"+name] = &fstest.MapFile{Data: testfile.Write(schema, rows[i-99:], testfile.Options{RowGroupRows: 10, Encryption: e})}
	}
	return files, rows
}

func keysBut(withheld string) func(string) reader.Decryption {
	return func(file string) reader.Decryption {
		return reader.Decryption{AADPrefix: []byte(path.Base(file)), Key: func(_ context.Context, metadata []byte, _ []string) ([]byte, error) {
			if string(metadata) == withheld {
				return nil, nil
			}
			return []byte(secrets[string(metadata)]), nil
		}}
	}
}

func TestEncryptedTable(t *testing.T) {
	files, rows := encryptedTable()
	for _, pieceSize := range []string{"128m", "1000"} {
		session := newSession(t, "spark.sql.files.maxPartitionBytes="+pieceSize, "parqvec.threads=3")
		wantRows(t, load(t, session, files, scanexec.LoadOptions{Decryption: keysBut(""), Options: map[string]string{"mergeSchema": "true"}}), rows)
	}
}

func TestAMissingKeyIsNoCorruptFile(t *testing.T) {
	files, _ := encryptedTable()
	session := newSession(t, "spark.sql.files.ignoreCorruptFiles=true")
	_, loadErr := session.Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files)}, "t")
	_, scanErr := collect(load(t, session, files, scanexec.LoadOptions{Decryption: keysBut("first")}).Batches(t.Context()))
	if !errors.Is(loadErr, reader.ErrKey) || !errors.Is(scanErr, reader.ErrKey) {
		t.Errorf("got %v and %v", loadErr, scanErr)
	}
}

// Workers with different keys must still agree on which piece holds a row group.
func TestSplitsCarryNoKey(t *testing.T) {
	files, rows := encryptedTable()
	frame := load(t, newSession(t, "spark.sql.files.maxPartitionBytes=700"), files, scanexec.LoadOptions{Decryption: keysBut("")})
	var got [][]any
	for i, planned := range must(must(frame.Columns("id")).Splits(t.Context())) {
		var split scanexec.Split
		text := must(json.Marshal(planned))
		if err := json.Unmarshal(text, &split); err != nil || strings.Contains(fmt.Sprintf("%s %+v", text, planned), "secret") {
			t.Fatalf("%s: %v", text, err)
		}
		opts := scanexec.SplitOptions{FS: storage.FromFS(files)}
		if _, err := collect(split.Batches(t.Context(), opts)); i == 0 && !errors.Is(err, reader.ErrKey) {
			t.Errorf("without keys: %v", err)
		}
		opts.Decryption = keysBut([]string{"", "first"}[i%2])
		got = append(got, must(collect(split.Batches(t.Context(), opts)))...)
	}
	for i := range rows {
		rows[i] = rows[i][1:]
	}
	if diff := testfile.Diff(rows, got); diff != "" {
		t.Error(diff)
	}
}
