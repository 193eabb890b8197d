package export_test

import (
	"context"
	"log"
	"os"

	"github.com/parqvec/parqvec/export"
	"github.com/parqvec/parqvec/reader"
)

func ExampleWriteCSV() {
	f, err := reader.Open("../testdata/orders.parquet")
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	scanner, err := f.Scan(context.Background(), reader.Options{Columns: []string{"id", "day", "price", "tags"}, Limit: new(int64(1))})
	if err != nil {
		log.Panic(err)
	}
	defer scanner.Close()

	if err := export.WriteCSV(os.Stdout, scanner.Schema(), scanner.Batches(), export.CSVOptions{}); err != nil {
		log.Panic(err)
	}
	// Output:
	// id,day,price,tags
	// 1,2024-01-09,42.50,"[""food"",""bulk""]"
}
