package reader_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func TestMissingAndWrongKeys(t *testing.T) {
	wrong := func(k testfile.Key) testfile.Key { return testfile.Key{Metadata: k.Metadata, Secret: secondKey.Secret} }
	errDenied := errors.New("access denied")
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		file, rows := secretTable(e)
		read := func(d reader.Decryption, columns ...string) error {
			_, err := readEncrypted(t, file, d, reader.Options{Columns: columns})
			return err
		}
		wantKeyError(t, read(reader.Decryption{}, "s"), `is encrypted, and needs the key "footer"`)
		wantKeyError(t, read(having(footerKey)), `column "n"`, `is encrypted, and needs the key "first"`)
		wantKeyError(t, read(having(wrong(footerKey), firstKey), "open"), "fails authentication", `the key "footer" is wrong`)
		wantKeyError(t, read(having(footerKey, wrong(firstKey))), "fails authentication", `the key "first" is wrong`)
		wantKeyError(t, read(having(testfile.Key{Metadata: "footer", Secret: "secret"})), `"footer"`, "6 bytes")
		err := read(reader.Decryption{Key: func(context.Context, []byte, []string) ([]byte, error) { return nil, errDenied }}, "open")
		wantKeyError(t, err, `"footer"`)
		if !errors.Is(err, errDenied) {
			t.Errorf("%v does not wrap the callback's error", err)
		}

		f := openWith(t, file, reader.OpenOptions{Decryption: having(footerKey)})
		wantRows(t, f, reader.Options{Columns: []string{"s", "open"}}, makeRows(len(rows), func(i int) []any { return rows[i][1:] }))
		opts := where(t, "n < 0")
		opts.Columns = []string{"open"}
		_, _, err = scanRows(f, opts)
		wantKeyError(t, err, `"first"`)
		faults := slices.Collect(f.Verify(t.Context()))
		if len(faults) != 2 {
			t.Fatalf("want a fault for each chunk of n, got %v", faults)
		}
		wantKeyError(t, faults[1], "row group 1", `"first"`)
	})

	file, _ := secretTable(testfile.Encryption{Columns: map[string]testfile.Key{"n": secondKey}})
	_, err := readEncrypted(t, file, having(footerKey), reader.Options{})
	wantKeyError(t, err, `"/3NlY29uZA=="`)
}

func TestPlaintextFooterWithoutItsKey(t *testing.T) {
	file, rows := secretTable(testfile.Encryption{PlaintextFooter: true, AADPrefix: "part0", OmitAADPrefix: true})
	wantRows(t, open(t, file), reader.Options{Columns: []string{"open"}}, makeRows(len(rows), func(i int) []any { return rows[i][2:] }))

	d := having(firstKey)
	d.AADPrefix = []byte("part0")
	f := openWith(t, file, reader.OpenOptions{Decryption: d})
	wantRows(t, f, reader.Options{Columns: []string{"n"}}, makeRows(len(rows), func(i int) []any { return rows[i][:1] }))
	if e := f.Metadata().Encryption; e.FooterAuthentic || e.FooterEncrypted {
		t.Errorf("got %+v", e)
	}
	wantKeyError(t, slices.Collect(f.Verify(t.Context()))[0], "signature", `"footer"`)
}

func TestRequireAuthentication(t *testing.T) {
	signed, _ := secretTable(testfile.Encryption{PlaintextFooter: true})
	ctr, _ := secretTable(testfile.Encryption{CTR: true})
	d := having(firstKey)
	d.RequireAuthentication = true
	for message, file := range map[string][]byte{"not encrypted": countingFile(1, testfile.Options{}), `"footer"`: signed, "AES_GCM_CTR_V1": ctr} {
		_, err := decrypting(t, file, d)
		wantKeyError(t, err, message)
	}
}

func TestAADPrefixes(t *testing.T) {
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		for _, c := range []struct {
			written, given string
			omitted        bool
			message        string
		}{
			{"part0", "", true, "AAD prefix that is not stored"},
			{"part0", "part1", true, "or the AAD prefix is wrong"},
			{"part0", "part1", false, `AAD prefix "part0", and not "part1"`},
			{"", "part1", false, `AAD prefix "", and not "part1"`},
		} {
			e.AADPrefix, e.OmitAADPrefix = c.written, c.omitted
			file, _ := secretTable(e)
			d := having(allKeys...)
			d.AADPrefix = []byte(c.given)
			_, err := decrypting(t, file, d)
			wantKeyError(t, err, c.message)
		}
	})
}

func TestMetadataOfEncryptedColumns(t *testing.T) {
	eachFooter(t, func(t *testing.T, e testfile.Encryption) {
		e.AADPrefix = "part0"
		file, _ := secretTable(e)
		f := openWith(t, file, reader.OpenOptions{Decryption: having(footerKey)})
		if got := f.Metadata().Encryption; got.Algorithm != "AES_GCM_V1" || string(got.KeyMetadata) != "footer" ||
			string(got.AADPrefix) != "part0" || got.FooterEncrypted == e.PlaintextFooter || !got.FooterAuthentic {
			t.Errorf("got %+v", got)
		}
		group, err := f.RowGroup(1)
		if err != nil {
			t.Fatal(err)
		}
		for i, want := range []string{"true true first <nil>", "true false footer s0", "false false  40"} {
			if c := group.Columns[i]; fmt.Sprintf("%v %v %s %v", c.Encrypted, c.Locked, c.KeyMetadata, c.Statistics.Min) != want {
				t.Errorf("got %+v, want %s", c, want)
			}
		}
	})
}

func TestKeysAreAskedForOnceAndOnlyWhenNeeded(t *testing.T) {
	unnamed := map[string]testfile.Key{"a": {Secret: firstKey.Secret}, "b": {Secret: secondKey.Secret}, "": {Secret: footerKey.Secret}}
	rows := makeRows(2000, func(i int) []any { return []any{int64(i), int64(-i)} })
	opts := inflated(testfile.Options{Default: testfile.ColumnOptions{PageValues: 50}, RowGroupRows: 500}, 1<<17)
	opts.Encryption = &testfile.Encryption{FooterKey: unnamed[""], Columns: map[string]testfile.Key{"a": unnamed[""], "b": unnamed["b"]}}
	var mu sync.Mutex
	var asked []string
	f := openWith(t, testfile.Write(schemaOf(field("a", int64Type), field("b", int64Type)), rows, opts), reader.OpenOptions{Decryption: reader.Decryption{
		Key: func(_ context.Context, _ []byte, column []string) ([]byte, error) {
			mu.Lock()
			defer mu.Unlock()
			asked = append(asked, strings.Join(column, "."))
			return []byte(unnamed[strings.Join(column, ".")].Secret), nil
		},
	}})
	wantRows(t, f, reader.Options{Columns: []string{"a"}, Limit: new(int64(1))}, [][]any{{int64(0)}})
	if !slices.Equal(asked, []string{""}) {
		t.Errorf("column a asked for %q", asked)
	}
	var scans sync.WaitGroup
	for range 3 {
		scans.Go(func() {
			if got, _, err := scanRows(f, reader.Options{Threads: 3}); err != nil || testfile.Diff(rows, got) != "" {
				t.Error(err, testfile.Diff(rows, got))
			}
		})
	}
	scans.Wait()
	if !slices.Equal(asked, []string{"", "b"}) {
		t.Errorf("all columns asked for %q", asked)
	}
}

func TestACancelledRequestForAKeyIsMadeAgain(t *testing.T) {
	file, rows := secretTable(testfile.Encryption{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	f := openWith(t, file, reader.OpenOptions{Decryption: reader.Decryption{Key: func(ctx context.Context, metadata []byte, column []string) ([]byte, error) {
		if column != nil {
			cancel()
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return having(allKeys...).Key(ctx, metadata, column)
	}}})
	if err := f.ForEach(ctx, reader.Options{}, func(*vector.Batch, reader.Origin) error { return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantRows(t, f, reader.Options{}, rows)
}
