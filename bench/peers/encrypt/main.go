// Command encrypt has arrow-go write the encrypted files that testdata/encrypted.py asks for:
//
//	encrypt PLAIN.parquet KEYS.json FOLDER
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const rowGroupRows = 300

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: encrypt PLAIN.parquet KEYS.json FOLDER")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(plainPath, keysPath, folder string) error {
	text, err := os.ReadFile(keysPath)
	if err != nil {
		return err
	}
	var keys map[string][]byte
	if err := json.Unmarshal(text, &keys); err != nil {
		return err
	}
	plain, err := os.Open(plainPath)
	if err != nil {
		return err
	}
	defer plain.Close()
	table, err := pqarrow.ReadTable(context.Background(), plain, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	for name, options := range map[string][]parquet.EncryptOption{
		"columns":          {columnKeys(keys), parquet.WithAadPrefix("table.part0")},
		"plaintext_footer": {columnKeys(keys), parquet.WithPlaintextFooter()},
		"ctr":              {parquet.WithAlg(parquet.AesCtr)},
	} {
		encryption := parquet.NewFileEncryptionProperties(string(keys["footer"]), append(options, parquet.WithFooterKeyMetadata("footer"))...)
		var file bytes.Buffer
		if err := pqarrow.WriteTable(table, &file, rowGroupRows, properties(encryption), pqarrow.DefaultWriterProps()); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, "arrowgo_"+name+".parquet"), file.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// columnKeys leaves the other columns plain.
func columnKeys(keys map[string][]byte) parquet.EncryptOption {
	own := func(column, name string) *parquet.ColumnEncryptionProperties {
		return parquet.NewColumnEncryptionProperties(column, parquet.WithKey(string(keys[name])), parquet.WithKeyMetadata(name))
	}
	return parquet.WithEncryptedColumns(parquet.ColumnPathToEncryptionPropsMap{
		"id":    parquet.NewColumnEncryptionProperties("id"), // arrow-go writes Bloom filters only under the footer's key
		"price": own("price", "first"),
		"word":  own("word", "second"),
	})
}

func properties(encryption *parquet.FileEncryptionProperties) *parquet.WriterProperties {
	return parquet.NewWriterProperties(
		parquet.WithEncryptionProperties(encryption),
		parquet.WithCompression(compress.Codecs.Snappy),
		parquet.WithDictionaryFor("id", false),
		parquet.WithBatchSize(50),
		parquet.WithDataPageSize(300),
		parquet.WithPageIndexEnabled(true),
		parquet.WithBloomFilterEnabledFor("id", true),
		parquet.WithBloomFilterNDVFor("id", rowGroupRows),
	)
}
