// Command alp has arrow-go rewrite a file of floats and doubles in ALP, for testdata/newer.py:
//
//	alp PLAIN.parquet ALP.parquet
//
// Its benchmark races arrow-go's decoder.
package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: alp PLAIN.parquet ALP.parquet")
	}
	if err := rewrite(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func rewrite(from, to string) error {
	plain, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	table, err := pqarrow.ReadTable(context.Background(), bytes.NewReader(plain), nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator)
	if err != nil {
		return err
	}
	file, err := encode(table)
	if err != nil {
		return err
	}
	return os.WriteFile(to, file, 0o644)
}

func encode(table arrow.Table) ([]byte, error) {
	properties := parquet.NewWriterProperties(
		parquet.WithALPEncoding(true), parquet.WithEncoding(parquet.Encodings.ALP), parquet.WithDictionaryDefault(false))
	var file bytes.Buffer
	err := pqarrow.WriteTable(table, &file, table.NumRows(), properties, pqarrow.DefaultWriterProps())
	return file.Bytes(), err
}
